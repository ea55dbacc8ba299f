"""A rule file that has been read but not yet understood, which takes a model."""

from pathlib import Path
from typing import NamedTuple

from tagtui.corpora.files import chunks_of, name_of
from tagtui.errors import InputError


class RuleFile(NamedTuple):
    name: str
    text: str

    @staticmethod
    def read(path: Path | str) -> "RuleFile":
        try:
            return RuleFile(name_of(path), b"".join(chunks_of(path)).decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            lines = error.object[: error.start].decode().split("\n")
            raise InputError(
                f"{name_of(path)}:{len(lines)}:{len(lines[-1]) + 1}: this is not UTF-8. "
                "Save the rules as UTF-8."
            ) from None
