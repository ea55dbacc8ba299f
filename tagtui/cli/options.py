"""Options that several commands share."""

from typing import Annotated

import typer

InputFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        "-f",
        metavar="FORMAT",
        help="text, lines, tokens, columns, vrt, xml, conllu, slash or jsonl.",
        show_default="from the file's suffix, else text",
    ),
]
GoldFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        "-f",
        metavar="FORMAT",
        help="columns, conllu, vrt, slash or jsonl.",
        show_default="from the file's suffix, else columns",
    ),
]
InColumns = Annotated[
    str | None,
    typer.Option(
        "--in-columns",
        metavar="NAMES",
        help="What the input's columns hold, as in token,_,tag,lemma; _ skips one.",
    ),
]
Encoding = Annotated[str, typer.Option("--encoding", metavar="NAME", help="The input's encoding.")]
Errors = Annotated[
    str,
    typer.Option(
        "--errors", metavar="HOW", help="For bytes that do not decode: strict, replace or ignore."
    ),
]
Separator = Annotated[
    str,
    typer.Option(
        "--separator", metavar="CHAR", help="What joins word and tag in the slash format."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]


def listed(*values: str | None) -> list[str]:
    """The items of options that hold several, split by commas."""
    return [item.strip() for value in values if value for item in value.split(",")]
