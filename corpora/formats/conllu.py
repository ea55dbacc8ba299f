"""CoNLL-U, the format of Universal Dependencies (universaldependencies.org/format.html)."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from tagtui.corpora.arrays import Flags, Offsets, ranges
from tagtui.corpora.block import Block, ConlluSource, Markup, Multiwords
from tagtui.corpora.formats import scan_kernel
from tagtui.corpora.formats.reading import (
    Reading,
    bytes_at,
    cells_of,
    distinct_ends,
    excerpt,
    parsed,
    refuse,
)
from tagtui.corpora.strings import Strings

WIDTH = 10
ID, FORM, MISC = 0, 1, 9
LAYER_COLUMNS = {"upos": 3, "xpos": 4, "feats": 5, "lemma": 2}


def read(chunks: Iterable[bytes], name: str, reading: Reading) -> Iterator[Block]:
    return parsed(chunks, name, partial(_parse, reading), reading.offsets)


def _parse(reading: Reading, lines: Strings, final: bool) -> tuple[Block, int]:
    cells, widths = cells_of(lines, WIDTH)
    blank = widths == 0
    is_row = ~blank & (bytes_at(lines.data, cells[ID].starts) != ord("#"))
    refuse(is_row & (widths != WIDTH), lambda i: _wrong_width(int(widths[i])))
    refuse(is_row & (cells[FORM].starts == cells[FORM].ends), lambda _: "the FORM is empty.")
    numbers, stops = scan_kernel.numbers(lines.data, cells[ID].starts, cells[ID].ends)
    # A row that has lost its ID is a word if the numbers around it leave room for one.
    is_word = is_row & (stops == cells[ID].ends)
    marks = bytes_at(lines.data, stops)
    refuse(
        is_row & ~is_word & ((numbers < 0) | (marks != ord("-")) & (marks != ord("."))),
        lambda i: (
            f"{excerpt(cells[ID][i])} is not an ID, which is a number, a range such as 1-2 or "
            "a decimal such as 1.1. Begin a comment or a header row with #."
        ),
    )

    breaks = np.flatnonzero(blank)
    used = len(lines) if final else int(breaks.max(initial=-1)) + 1
    rows = np.flatnonzero(is_word[:used])
    ends = distinct_ends(np.append(rows.searchsorted(breaks), len(rows)))
    bounds = np.concatenate(([0], ends))
    expected = np.arange(1, len(rows) + 1) - np.repeat(bounds[:-1], np.diff(bounds))
    refuse(
        (numbers[rows] != expected) & (numbers[rows] >= 0),
        lambda i: (
            f"found ID {numbers[rows[i]]} where {expected[i]} should follow. Number each "
            "sentence's words from 1, and put a blank line after it."
        ),
        rows,
    )

    columns = [column.take(rows) for column in cells]
    block = Block(columns[FORM], ends, space_after=_space_after(columns[MISC]), lines=rows)
    if reading.offsets:
        block.offsets = block.words.starts, block.words.ends
    if reading.gold:
        block.given = {layer: columns[number] for layer, number in LAYER_COLUMNS.items()}
    range_rows = np.flatnonzero((is_row & ~is_word & (marks == ord("-")))[:used])
    if len(range_rows):
        lasts, _ = scan_kernel.numbers(
            lines.data, stops[range_rows] + 1, cells[ID].ends[range_rows]
        )
        _add_multiwords(block, cells, range_rows, numbers[range_rows], lasts, expected)

    others = np.flatnonzero(~is_word[:used])
    starts, positions = lines.starts[others], others - np.arange(len(others))
    passed = Strings(lines.data, starts, np.where(blank[others], starts, lines.ends[others]))
    if len(rows) and rows[-1] > breaks.max(initial=-1):
        passed = Strings(lines.data, np.append(passed.starts, 0), np.append(passed.ends, 0))
        positions = np.append(positions, len(rows))
    block.original = ConlluSource(columns, Markup(passed, positions))
    return block, used


def _wrong_width(width: int) -> str:
    return (
        f"found {width} column{'s' * (width != 1)}, CoNLL-U has {WIDTH}. Separate columns with "
        "tabs and fill empty ones with _, or use --from columns for a word/tag file."
    )


def _space_after(misc: Strings) -> Flags:
    return scan_kernel.last_match(misc.data, misc.starts, misc.ends, b"SpaceAfter=No") < 0


def _add_multiwords(
    block: Block,
    cells: list[Strings],
    rows: Offsets,
    first_ids: Offsets,
    last_ids: Offsets,
    word_ids: Offsets,
) -> None:
    assert block.lines is not None and block.space_after is not None
    firsts = block.lines.searchsorted(rows)
    ends = firsts + last_ids - first_ids + 1
    ids = np.append(word_ids, -1)
    refuse(
        (ids[firsts] != first_ids)
        | (ids.take(ends - 1, mode="clip") != last_ids)
        | (last_ids < first_ids)
        | (firsts < np.append(0, ends[:-1])),
        lambda i: (
            f"the range {excerpt(cells[ID][rows[i]])} does not match the words after it. "
            "Put a range just before its first word, and let no two overlap."
        ),
        rows,
    )
    block.multiwords = Multiwords(cells[FORM].take(rows), firsts, ends)
    block.space_after[ranges(firsts, ends)] = False
    block.space_after[ends - 1] = _space_after(cells[MISC].take(rows))
