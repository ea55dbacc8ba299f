"""Text and tagged text in every format. Each format's module has one `read` and one `write`."""

from tagtui.corpora.formats.gold import read_corpus
from tagtui.corpora.formats.inputs import input_format, read_blocks
from tagtui.corpora.formats.reading import Reading

__all__ = ["Reading", "input_format", "read_blocks", "read_corpus"]
