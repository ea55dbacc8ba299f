"""`tagtui tag`: stream tagged text to standard output."""

import re
import sys
from typing import Annotated

import typer

from tagtui.cli import options
from tagtui.corpora.formats import Reading, Writing
from tagtui.engines.tagger import Tagger
from tagtui.models import load_model
from tagtui.stream.pipeline import Pipeline, default_output

# Control characters but tab and line feed, in UTF-8.
CONTROL = rb"[\0-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]"


def tag(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Files to tag; none, or -, is standard input."),
    ] = None,
    model: options.Models = None,
    engine: options.Engines = None,
    from_: options.InputFormat = None,
    to: options.OutputFormat = None,
    columns: options.Columns = None,
    top: options.Top = 1,
    in_columns: options.InColumns = None,
    separator: options.Separator = "/",
    field: options.JsonField = "text",
    into: options.JsonInto = "tagged",
    encoding: options.Encoding = "utf-8",
    errors: options.Errors = "strict",
) -> None:
    """Tag text from files or standard input.

    Example: tagtui tag -c token,upos,lemma story.txt
    """
    paths = files or ["-"]
    reading = Reading(
        from_,
        encoding,
        errors,
        in_columns=options.listed(in_columns),
        separator=separator,
        field=field,
        into=into,
    )
    writing = Writing(to or default_output(paths, reading), separator)
    taggers = [Tagger(load_model(*choice)) for choice in options.model_choices(model, engine)]
    pipeline = Pipeline(taggers, reading, writing, options.listed(columns), top)
    out, on_terminal = sys.stdout.buffer, sys.stdout.isatty()
    for piece in pipeline.run(paths):
        out.write(re.sub(CONTROL, "\ufffd".encode(), piece) if on_terminal else piece)
        out.flush()
