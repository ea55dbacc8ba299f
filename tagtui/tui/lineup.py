"""The taggers that are compared, each on a thread of its own."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from tagtui.engines.registry import DEFAULT_ENGINE
from tagtui.engines.tagger import Tagger
from tagtui.models import SUFFIX, bundled
from tagtui.stream.spec import TaggerSpec

# Unlike in method, and few enough for 80 columns.
FIRST_COLUMNS = (DEFAULT_ENGINE, "tnt", "maxent")

Result = TypeVar("Result")


class Member:
    """A tagger. Its jobs run one at a time, so a slow engine holds up no other, nor the keys."""

    def __init__(self, spec: TaggerSpec) -> None:
        """Waits for the model to load."""
        self.spec = spec
        self.name = name_of(spec)
        # The thread ends when the member is let go.
        self._thread = ThreadPoolExecutor(1)
        self.tagger = self._thread.submit(spec.open).result()
        self.model = self.tagger.model

    def call(self, job: Callable[[Tagger], Result]) -> Result:
        return self._thread.submit(job, self.tagger).result()

    async def run(self, job: Callable[[Tagger], Result]) -> Result:
        return await asyncio.wrap_future(self._thread.submit(job, self.tagger))


def name_of(spec: TaggerSpec) -> str:
    """What `-m` would call it: `en:tnt`, or a file."""
    return (
        f"{spec.model}:{spec.engine or DEFAULT_ENGINE}" if spec.model in bundled() else spec.model
    )


def named(name: str, like: TaggerSpec) -> TaggerSpec:
    """Another model, with the same lexicons, fallbacks and rules."""
    return replace(like, model=name, engine=None)


def with_bundled_engines(spec: TaggerSpec, among: Sequence[str] = ()) -> list[TaggerSpec]:
    """A bundled language with each of its engines, or with those of `among` that it has."""
    engines = bundled()[spec.model]
    chosen = [engine for engine in among or engines if engine in engines]
    return [named(f"{spec.model}:{engine}", spec) for engine in chosen]


def labels_of(members: Sequence[Member]) -> list[str]:
    """The shortest names that tell the members apart."""
    names = [member.name for member in members]
    languages = {member.spec.model.partition(":")[0] for member in members} & bundled().keys()
    prefix = f"{languages.pop()}:" if len(languages) == 1 else ""
    short = [Path(name).name.removesuffix(SUFFIX).removeprefix(prefix) for name in names]
    return [it if short.count(it) == 1 else name for it, name in zip(short, names, strict=True)]
