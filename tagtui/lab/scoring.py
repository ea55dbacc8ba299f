"""Scoring a model against a gold corpus."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagtui.corpora.arrays import Flags
from tagtui.corpora.block import Block
from tagtui.corpora.strings import Column
from tagtui.engines.gold import choose_layers
from tagtui.engines.tagger import Tagger


@dataclass(frozen=True)
class Share:
    right: int
    total: int
    accuracy: float | None

    @staticmethod
    def of(right: Flags) -> "Share":
        return Share(int(right.sum()), len(right), float(right.mean()) if len(right) else None)


@dataclass(frozen=True)
class Confusion:
    gold: str
    predicted: str
    count: int


@dataclass(frozen=True)
class Score:
    model: str
    layer: str
    all: Share
    known: Share
    unknown: Share
    sentences: Share
    confusions: list[Confusion]
    tokens_per_second: float


def score(tagger: Tagger, gold: Block, layers: Sequence[str] = (), confusions: int = 10) -> Score:
    """Tag the gold corpus's words. A token is right when it is right in each of `layers`."""
    model = tagger.model
    layers = layers or [
        next((k for k in model.tagset.layers if k in gold.given), model.tagset.main)
    ]
    wanted = choose_layers(gold, layers)
    started = time.process_time()
    tagging = tagger.tag(gold)
    found = {layer: tagging.column(layer) for layer in layers}
    seconds = time.process_time() - started
    right = np.logical_and.reduce([wanted[k].keys() == found[k].keys() for k in layers])
    known, wrong = tagging.known(), np.flatnonzero(~right)

    def names(columns: dict[str, Column]) -> list[str]:
        parts = (column.take(wrong).tolist() for column in columns.values())
        return list(map(" ".join, zip(*parts, strict=True)))

    pairs = Counter(zip(names(wanted), names(found), strict=True))
    return Score(
        model=model.name,
        layer="+".join(layers),
        all=Share.of(right),
        known=Share.of(right[known]),
        unknown=Share.of(right[~known]),
        sentences=Share.of(np.logical_and.reduceat(right, gold.sentence_bounds()[:-1])),
        confusions=[Confusion(*pair, count) for pair, count in pairs.most_common(confusions)],
        tokens_per_second=len(gold) / max(seconds, 1e-9),
    )
