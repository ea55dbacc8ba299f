import random

import pytest

from tagtui.corpora.block import Block
from tagtui.corpora.strings import Strings


def invented_corpus(sentences, seed):
    """A small language with agreement, telling suffixes, and words that only context can tag."""
    draw = random.Random(seed)

    def stem():
        return "".join(
            draw.choice("bdgklmnprt") + draw.choice("aeiou") for _ in range(draw.randint(1, 3))
        )

    def phrase():
        number, ending = draw.choice([("sg", "x"), ("pl", "ys")])
        noun = draw.choice([stem() + ending, stem() + ending, "fish", "duck"])
        adjective = [(stem() + "ful", f"adj:{number}")] * (draw.random() < 0.3)
        return [
            ({"sg": "a", "pl": "some"}[number], f"det:{number}"),
            *adjective,
            (noun, f"noun:{number}"),
        ]

    def sentence():
        verb = draw.choice(
            [(stem() + "ed", "verb:past"), ("fish", "verb:now"), ("duck", "verb:now")]
        )
        return [*phrase(), verb, *(phrase() if draw.random() < 0.7 else []), (".", "stop")]

    rows = [sentence() for _ in range(sentences)]
    corpus = Block.of([[word for word, _ in row] for row in rows])
    corpus.given["xpos"] = Strings.of(tag for row in rows for _, tag in row)
    return corpus


@pytest.fixture(scope="session")
def invented():
    return invented_corpus


@pytest.fixture(scope="session")
def tagged():
    """A corpus from sentences such as `the/D cat/N`."""

    def read(*sentences):
        rows = [[pair.split("/") for pair in sentence.split()] for sentence in sentences]
        corpus = Block.of([[word for word, _ in row] for row in rows])
        corpus.given["xpos"] = Strings.of(tag for row in rows for _, tag in row)
        return corpus

    return read
