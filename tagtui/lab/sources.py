"""The lines of the files that a corpus was read from, for what a block does not keep."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagtui.corpora import files
from tagtui.corpora.arrays import Array, Offsets
from tagtui.corpora.block import Block
from tagtui.corpora.formats import Reading, input_format, scan_kernel
from tagtui.corpora.formats.inputs import shown_name
from tagtui.corpora.strings import Strings
from tagtui.errors import UsageError

DOCUMENT = rb"#\s*newdoc\b|<(?:text|doc)\b"
PARAGRAPH = rb"#\s*new(?:doc|par)\b"


class Source:
    """One file, and the numbers of its sentences in the corpus. Lines count from 0."""

    def __init__(self, path: str, reading: Reading, corpus: Block, sentences: Offsets) -> None:
        assert corpus.lines is not None
        self.format = input_format(path, reading)
        self.sentences = sentences
        bounds = corpus.sentence_bounds()
        self.first_lines = corpus.lines[bounds[sentences]] - 1
        self.last_lines = corpus.lines[bounds[sentences + 1] - 1] - 1
        data = b"".join(
            files.decoded(files.chunks_of(path), path, reading.encoding, reading.errors)
        )
        starts, ends = scan_kernel.lines(data, True)
        self.lines = Strings(data, starts[:-1], ends)

    def sentences_after(self, opening: bytes) -> Array:
        """The sentences that come first in the file, or after a line with this opening."""
        found = [match.start() for match in re.finditer(opening, self.lines.data)]
        if self.format not in ("conllu", "vrt"):
            found = []
        lines = np.flatnonzero(np.isin(self.lines.starts, found))
        following = np.unique(np.append(self.first_lines.searchsorted(lines), 0))
        return self.sentences.take(following[following < len(self.sentences)])


def sources_of(paths: Sequence[str], reading: Reading, corpus: Block) -> list[Source]:
    """The files of `read_corpus(paths)` that hold any sentence."""
    for path in paths:
        if not Path(path).is_file():
            raise UsageError(
                f"{files.name_of(path)}: this needs a second pass over the corpus, which a pipe "
                "does not allow. Save it as a file."
            )
    assert corpus.files is not None
    numbers = file_numbers(corpus)
    names = corpus.files.take(corpus.sentence_bounds()[:-1])
    by_name = {shown_name(path): path for path in paths}
    runs = np.split(np.arange(len(numbers)), np.flatnonzero(np.diff(numbers)) + 1)
    return [Source(by_name[names[run[0]]], reading, corpus, run) for run in runs]


def file_numbers(corpus: Block) -> Array:
    """For each sentence, the number of its file."""
    assert corpus.files is not None
    keys = corpus.files.take(corpus.sentence_bounds()[:-1]).keys()
    return np.cumsum(np.append(False, keys[1:] != keys[:-1]))
