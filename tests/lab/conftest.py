import json
import random

import pytest


def columns(text):
    """`Cats/N nap/V | Hi/X` as a two-column corpus."""
    sentences = (sentence.split() for sentence in text.split(" | "))
    return "".join("".join("\t".join(w.rsplit("/", 1)) + "\n" for w in s) + "\n" for s in sentences)


@pytest.fixture
def tagged(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(columns(text), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def report(cli):
    def run(*arguments):
        result = cli(*arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run


@pytest.fixture
def learned(cli, tmp_path):
    def train(corpus, engine="mle", *arguments):
        model = tmp_path / f"{corpus.stem}-{engine}-{len(arguments)}.tagtui"
        result = cli("train", corpus, "-e", engine, "-o", model, *arguments)
        assert result.exit_code == 0, result.output
        return model

    return train


@pytest.fixture(scope="session")
def fishing(tmp_path_factory):
    """400 different sentences, in which only context tells `fish` and `duck` apart."""
    draw = random.Random(1)

    def sentence(number):
        amount, article = draw.choice([("sg", "a"), ("pl", "some")])
        noun, verb = draw.choice(["fish", "duck", f"w{draw.randrange(300)}x"]), draw.choice("fd")
        verb = {"f": "fish", "d": "duck"}[verb]
        return f"{article}/det:{amount} {noun}/noun:{amount} {verb}/verb:now {number}/num ./stop"

    path = tmp_path_factory.mktemp("lab") / "fishing.tsv"
    path.write_text(columns(" | ".join(map(sentence, range(400)))))
    return path
