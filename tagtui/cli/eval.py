"""`tagtui eval`"""

from dataclasses import asdict
from typing import Annotated

import typer

from tagtui.cli import options
from tagtui.cli.display import percent, print_json, print_table
from tagtui.corpora.formats import read_corpus
from tagtui.engines.gold import parse_layers
from tagtui.engines.model import LAYERS
from tagtui.engines.tagger import Tagger
from tagtui.lab.scoring import Score, score
from tagtui.models import load_model


def eval(
    gold: Annotated[list[str], typer.Argument(help="Tagged corpora.", metavar="GOLD...")],
    model: Annotated[str, typer.Option("--model", "-m", help="A bundled model or a file.")] = "en",
    engine: Annotated[str | None, typer.Option("--engine", "-e", help="A bundled engine.")] = None,
    layer: Annotated[
        str | None, typer.Option(help="What to score: upos, xpos, feats, lemma, or xpos+feats.")
    ] = None,
    format: options.GoldFormat = None,
    in_columns: options.InColumns = None,
    separator: options.Separator = "/",
    encoding: options.Encoding = "utf-8",
    errors: options.Errors = "strict",
    json: options.Json = False,
) -> None:
    """Score a model on a gold corpus.

    Example: tagtui eval test.conllu -m en --layer upos
    """
    layers = parse_layers(layer, LAYERS)
    tagger = Tagger(load_model(model, engine))
    corpus = read_corpus(
        gold,
        format=format,
        in_columns=options.listed(in_columns) or None,
        encoding=encoding,
        errors=errors,
        separator=separator,
    )
    result = score(tagger, corpus, layers)
    if json:
        print_json(asdict(result))
    else:
        _print(result)


def _print(result: Score) -> None:
    shares = {
        "all tokens": result.all,
        "known": result.known,
        "unknown": result.unknown,
        "sentences": result.sentences,
    }
    print_table(
        f"{result.model}, {result.layer}: {result.tokens_per_second:,.0f} tokens a second",
        ["", ">accuracy %", ">right", ">of"],
        [(k, percent(v.accuracy), f"{v.right:,}", f"{v.total:,}") for k, v in shares.items()],
    )
    if result.confusions:
        rows = [(found.gold, found.predicted, found.count) for found in result.confusions]
        print_table("Commonest confusions", ["gold", "predicted", ">count"], rows)
