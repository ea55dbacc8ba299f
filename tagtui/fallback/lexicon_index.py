"""Compiled lexicons: a word list in the model file's container, mapped and used in place."""

import mmap
from collections.abc import Collection
from pathlib import Path

from tagtui.corpora.files import replacing
from tagtui.engines.model_file import HEADER, contents, pack
from tagtui.engines.word_list import WordList
from tagtui.errors import InputError, UsageError

MAGIC = b"\x89TAGLEX\n"
FORMAT_VERSION = 1


def write_index(words: WordList, path: Path) -> None:
    with replacing(path) as file:
        file.write(pack({}, words.arrays(), MAGIC, FORMAT_VERSION))


def open_lexicon(path: Path | str, tags: Collection[str] = ()) -> WordList:
    """A compiled lexicon, or else one in text. Known `tags` help to read the latter."""
    if str(path) == "-":
        raise UsageError("a lexicon cannot come from standard input. Name a file.")
    if Path(path).is_file():
        with Path(path).open("rb") as file:
            if file.read(len(MAGIC)) == MAGIC:
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                return _load(memoryview(mapped), str(path))
    from tagtui.fallback.lexicon_text import read_text_lexicon

    return read_text_lexicon([path], tags)


def _load(data: memoryview, name: str) -> WordList:
    try:
        if len(data) < HEADER.size:
            raise ValueError("it is cut short")
        if (version := HEADER.unpack_from(data)[1]) > FORMAT_VERSION:
            raise InputError(
                f"{name}: the lexicon is too new: its format is version {version}, "
                f"and this tagtui reads up to version {FORMAT_VERSION}. Upgrade tagtui."
            )
        return WordList.load(name, contents(data)[1])
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{name}: the lexicon is damaged ({error}). Build it again.") from None
