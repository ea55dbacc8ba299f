"""Tags that the user has set, and saving a document with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from tagtui.corpora.block import Block
from tagtui.corpora.files import replacing, suffix_of
from tagtui.corpora.formats import Field, Writing, write_block
from tagtui.corpora.formats.joining import patched
from tagtui.corpora.strings import Strings
from tagtui.engines.gold import completed
from tagtui.engines.tagger import Tagger
from tagtui.errors import UsageError
from tagtui.tui.document import untagged

SAVED_FORMATS = {".conllu": "conllu", ".tsv": "columns"}


@dataclass(frozen=True, slots=True)
class Correction:
    """A token's values by layer: those that the user chose, and those with all that follows."""

    chosen: Mapping[str, str]
    values: Mapping[str, str]


class Corrections:
    def __init__(self) -> None:
        self.by_row: dict[int, Correction] = {}
        self.saved: dict[int, Correction] = {}
        self._history: list[tuple[int, Correction | None]] = []

    @property
    def unsaved(self) -> set[int]:
        rows = self.by_row.keys() | self.saved.keys()
        return {row for row in rows if self.by_row.get(row) != self.saved.get(row)}

    def value(self, row: int, layer: str) -> str | None:
        return self.by_row[row].values.get(layer) if row in self.by_row else None

    def change(self, row: int, correction: Correction) -> None:
        self._history.append((row, self.by_row.get(row)))
        self.by_row[row] = correction

    def undo(self) -> int | None:
        """Take back the last change, and give its row."""
        if not self._history:
            return None
        row, earlier = self._history.pop()
        if earlier is None:
            del self.by_row[row]
        else:
            self.by_row[row] = earlier
        return row

    def follow_edit(self, before: Strings, after: Strings) -> None:
        """Keep each correction with its word when the text is edited."""
        if not self._history:
            return
        old, new = before.tolist(), after.tolist()
        # Without its shared start and end, a keystroke leaves a word or two to compare.
        head = _shared_start(old, new)
        tail = _shared_start(old[head:][::-1], new[head:][::-1])
        middles = old[head : len(old) - tail], new[head : len(new) - tail]
        runs = [(0, 0, head), (len(old) - tail, len(new) - tail, tail)]
        runs += [
            (head + a, head + b, size)
            for a, b, size in SequenceMatcher(None, *middles).get_matching_blocks()
        ]
        self._move({a + i: b + i for a, b, size in runs for i in range(size)})

    def forget_before(self, first: int) -> None:
        self._move({row: row for row in self.by_row if row >= first})

    def _move(self, moves: Mapping[int, int]) -> None:
        """Corrections of rows that have no new place are dropped."""
        self.by_row = {moves[row]: it for row, it in self.by_row.items() if row in moves}
        self.saved = {moves[row]: it for row, it in self.saved.items() if row in moves}
        self._history = [(moves[row], it) for row, it in self._history if row in moves]


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def correction_for(
    sentence: Block, token: int, chosen: Mapping[str, str], tagger: Tagger
) -> Correction:
    """The chosen values, with what goes best with them in the model's other layers."""
    tagging, model = tagger.tag(sentence), tagger.model
    wanted = {
        layer: patched(tagging.column(layer), np.array([token]), Strings.of([value]))
        for layer, value in chosen.items()
        if layer in model.layers
    }
    columns = completed(wanted, tagging)
    values = {layer: column[token] for layer, column in columns.items()}
    tags = model.tagset.find(columns)[token : token + 1]
    if "lemma" in model.layers and tags[0] >= 0:
        values["lemma"] = tagger.lemmas(sentence.words.take(slice(token, token + 1)), tags)[0]
    return Correction(chosen, {**values, **chosen})


def saved_format(path: Path) -> str:
    if suffix_of(path) not in SAVED_FORMATS:
        raise UsageError(f"{path}: end the name with .conllu for CoNLL-U, or .tsv for columns.")
    return SAVED_FORMATS[suffix_of(path)]


def save(
    path: Path,
    blocks: Sequence[Block],
    first_row: int,
    corrections: Mapping[int, Correction],
    layer: str,
    tagger: Tagger,
) -> None:
    """Each token gets its correction, else the tag that it came with, else the tagger's."""
    writing = Writing(saved_format(path))
    given = {name for block in blocks for name in block.given}
    layers = [layer] if writing.format == "columns" else sorted(given | {*tagger.model.layers})
    with replacing(path) as file:
        for block in blocks:
            rows = range(first_row, first_row := first_row + len(block))
            changes = {row - rows.start: it for row, it in corrections.items() if row in rows}
            fields = [Field("token", block.words), *_fields(block, layers, changes, tagger)]
            if writing.format == "columns":
                # Joined tags, such as ADP+DET, would be learned as tags of their own.
                block = replace(block, multiwords=None)
            file.write(write_block(block, fields, writing))


def _fields(
    block: Block, layers: Sequence[str], changes: Mapping[int, Correction], tagger: Tagger
) -> list[Field]:
    tagging, bare, fields = tagger.tag(block), np.flatnonzero(untagged(block)), []
    for layer in layers:
        column = given = block.given.get(layer)
        if layer in tagger.model.layers:
            found = tagging.column(layer)
            column = (
                found
                if given is None
                else patched(given, bare, found.take(bare).strings().packed())
            )
        if column is None:
            continue
        values = {place: it.values[layer] for place, it in changes.items() if layer in it.values}
        if layer == "lemma" and given is not None:
            # A guess never replaces the file's own lemma.
            values = {place: value for place, value in values.items() if given[place] == "_"}
        places = np.array(list(values), np.int64)
        fields.append(Field(layer, patched(column, places, Strings.of(values.values()))))
    return fields
