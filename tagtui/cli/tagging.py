"""The options of every command that tags: `tagging: TaggingOptions`, under `@grouped`."""

from dataclasses import dataclass

from tagtui.cli import options
from tagtui.stream.spec import DEFAULT_MODEL, TaggerSpec


@dataclass(frozen=True)
class TaggingOptions:
    model: options.Models = None
    engine: options.Engines = None

    def specs(self) -> list[TaggerSpec]:
        """A spec for each model with each engine."""
        engines: list[str | None] = [*options.listed(*self.engine or ())]
        return [
            TaggerSpec(model, engine)
            for model in self.model or [DEFAULT_MODEL]
            for engine in engines or [None]
        ]
