"""`tagtui tag`: stream tagged text to standard output."""

import re
import sys
from typing import Annotated

import typer

from tagtui.cli import options
from tagtui.cli.groups import grouped
from tagtui.cli.tagging import TaggingOptions
from tagtui.corpora.formats import Writing
from tagtui.stream.pipeline import Pipeline, default_output

# Control characters but tab and line feed, in UTF-8.
CONTROL = rb"[\0-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]"


@grouped
def tag(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Files to tag; none, or -, is standard input."),
    ] = None,
    *,
    tagging: TaggingOptions,
    source: options.ReadingOptions,
    to: options.OutputFormat = None,
    columns: options.Columns = None,
    top: options.Top = 1,
) -> None:
    """Tag text from files or standard input.

    Example: tagtui tag -c token,upos,lemma story.txt
    """
    paths = files or ["-"]
    reading = source.reading()
    writing = Writing(to or default_output(paths, reading), source.separator)
    taggers = [spec.open() for spec in tagging.specs()]
    pipeline = Pipeline(taggers, reading, writing, options.listed(columns), top)
    out, on_terminal = sys.stdout.buffer, sys.stdout.isatty()
    for piece in pipeline.run(paths):
        out.write(re.sub(CONTROL, "\ufffd".encode(), piece) if on_terminal else piece)
        out.flush()
