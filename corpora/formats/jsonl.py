"""JSON Lines. A record passes through as the bytes that it came in, with one member added."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from tagtui.corpora.block import Block, Records
from tagtui.corpora.formats.joining import (
    Escapes,
    Part,
    joined,
    last_match,
    marked,
    runs,
    where,
)
from tagtui.corpora.formats.reading import LAYERS, BadLine, Reading, excerpt, parsed
from tagtui.corpora.formats.text import split_texts
from tagtui.corpora.formats.writing import Field, Rows, Writing
from tagtui.corpora.strings import Strings
from tagtui.errors import InputError

ESCAPED = Escapes({c: json.dumps(c)[1:-1] for c in (*map(chr, range(32)), '"', "\\")})
KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}


def read(chunks: Iterable[bytes], name: str, reading: Reading) -> Iterator[Block]:
    parse = _parse_tagged if reading.gold else _parse_texts
    return parsed(chunks, name, partial(parse, reading), offsets=False)


def _objects(lines: Strings) -> Iterator[tuple[int, dict[str, Any]]]:
    decode = json.JSONDecoder().raw_decode
    for index, line in enumerate(lines.tolist()):
        if not (line := line.strip(" \t")):
            continue
        try:
            record, end = decode(line)
            if end < len(line):
                raise json.JSONDecodeError("Extra data", line, end)
        except (ValueError, RecursionError) as error:
            cause = str(error).replace("line 1 ", "").partition(" (char")[0]
            raise BadLine(
                index,
                f"not valid JSON ({cause}). Put one whole object on each line, as `jq -c` does.",
            ) from None
        if type(record) is not dict:
            raise BadLine(
                index,
                f"found {_kind(record)}, not an object. Put one object on each line; "
                "`jq -c '.[]'` does that for a list.",
            )
        yield index, record


def _kind(value: object) -> str:
    return "null" if value is None else KINDS.get(type(value), "a number")


def _parse_texts(reading: Reading, lines: Strings, final: bool) -> tuple[Block, int]:
    assert reading.tokenizer is not None
    field, into = reading.field, reading.into
    indices, texts = [], []
    for index, record in _objects(lines):
        text = record.get(field)
        if into in record:
            raise BadLine(index, f"the object already has {into!r}. Choose a new name with --into.")
        indices.append(index)
        texts.append(text if type(text) is str else _text_at(record, field, index))
    errors = "strict" if reading.errors == "strict" else "replace"
    try:
        block, firsts = split_texts(reading.tokenizer, texts, errors)
    except UnicodeEncodeError as error:
        half = error.object[error.start]
        raise BadLine(
            next(index for index, text in zip(indices, texts, strict=True) if half in text),
            "the text holds half of a surrogate pair. Mend it, or pass --errors replace.",
        ) from None
    except InputError as error:
        longest = indices[texts.index(max(texts, key=len))]
        raise BadLine(longest, str(error).partition(": ")[2]) from None
    if not reading.offsets:
        block.offsets = None
    records = lines.take(np.array(indices, np.int64))
    block.original = Records(records, block.sentence_ends.searchsorted(firsts, "right"), into)
    return block, len(lines)


def _text_at(record: dict[str, Any], path: str, index: int) -> str:
    value: Any = record
    for step in [path] if path in record else path.split("."):
        if type(value) is dict and step in value:
            value = value[step]
        elif type(value) is list and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif value is not None:
            raise BadLine(
                index,
                f"the object has no {path!r}; it has {excerpt(', '.join(record))}. "
                "Name the text with --field.",
            )
    if value is not None and type(value) is not str:
        raise BadLine(index, f"{path!r} is {_kind(value)}, not text. Name the text with --field.")
    return value or ""


def _parse_tagged(reading: Reading, lines: Strings, final: bool) -> tuple[Block, int]:
    """Read back what `write` wrote: sentences, or records that hold them."""
    columns: dict[str, list[str]] = {name: [] for name in ("token", "tag", *LAYERS)}
    lengths, indices = [], []
    for index, record in _objects(lines):
        try:
            for sentence in [record] if "tokens" in record else record[reading.into]:
                tokens = sentence["tokens"]
                for name, column in columns.items():
                    absent = "" if name == "token" else "_"
                    values = [token.get(name, absent) for token in tokens]
                    text = "".join(values).encode()
                    if not all(values) or any(byte in text for byte in b"\0\t\n\r"):
                        raise ValueError
                    column += values
                lengths.append(len(tokens))
                indices.append(index)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise BadLine(
                index,
                'not a tagged sentence such as {"tokens": [{"token": "Hi", "tag": "UH"}]}. '
                "Make each value a string that is not empty and has no tab or line break.",
            ) from None
    sizes = np.array(lengths, np.int64)
    block = Block(Strings.of(columns.pop("token")), np.cumsum(sizes))
    block.lines = np.repeat(np.array(indices, np.int64), sizes)
    block.given = {name: Strings.of(c) for name, c in columns.items() if c.count("_") < len(c)}
    return block, len(lines)


def write(block: Block, fields: Sequence[Field], writing: Writing) -> bytes:
    rows = Rows(block, fields)
    members: list[Part] = []
    for field in rows.fields:
        members += [", " if members else "{", f"{json.dumps(field.name, ensure_ascii=False)}: "]
        is_number = isinstance(field.values, np.ndarray)
        members += [field.text()] if is_number else ['"', ESCAPED(field.text()), '"']
    tokens = joined(rows.gaps(", "), *members, "}")
    if not isinstance(records := block.original, Records):
        return rows.sentences(tokens, '{"tokens": [', "]}\n").data

    gaps = where(marked(len(rows.ends) + 1, records.bounds)[:-1], "", ", ")
    sentences = joined(gaps, '{"tokens": [', runs(tokens, np.append(0, rows.ends)), "]}")
    unclosed = Strings(records.lines.data, records.lines.starts, last_match(records.lines, "}"))
    member = f", {json.dumps(records.into)}: ["
    return joined(unclosed, member, runs(sentences, records.bounds), "]}\n").data
