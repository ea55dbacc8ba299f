"""Other taggers behind one command line. Each imports only its own library.

python peers.py NAME train MODEL FILE    FILE has `token TAB tag` rows
python peers.py NAME tag MODEL FILE      FILE has a token a row; prints `token TAB tag` rows
"""

import sys
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

Tagged = list[tuple[list[str], list[str]]]
Tagger = Callable[[list[str]], list[str]]
SHAPES = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "X" * 26 + "x" * 26 + "d" * 10
)


class Crfsuite:
    """An averaged perceptron on the usual window features: the baseline of every speed ratio."""

    module = "pycrfsuite"

    def train(self, sentences: Tagged, model: Path) -> None:
        import pycrfsuite

        trainer = pycrfsuite.Trainer("ap", {"max_iterations": 10}, verbose=False)
        for words, tags in sentences:
            trainer.append(self.features(words), tags)
        trainer.train(str(model))

    def load(self, model: Path) -> Tagger:
        import pycrfsuite

        tagger = pycrfsuite.Tagger()
        tagger.open(str(model))
        return lambda words: tagger.tag(self.features(words))

    @staticmethod
    def features(words: list[str]) -> list[list[str]]:
        padded = ["<s>", "<s>", *words, "</s>", "</s>"]
        lower = [word.lower() for word in padded]
        shape = ["".join([kind for kind, _ in groupby(word.translate(SHAPES))]) for word in padded]
        return [
            [
                *("w=" + padded[i], "l=" + word, "sh=" + shape[i]),
                *("p1=" + word[:1], "p2=" + word[:2], "p3=" + word[:3]),
                *("s1=" + word[-1:], "s2=" + word[-2:], "s3=" + word[-3:], "s4=" + word[-4:]),
                *("l-2=" + lower[i - 2], "l-1=" + lower[i - 1]),
                *("l+1=" + lower[i + 1], "l+2=" + lower[i + 2]),
                *("sh-1=" + shape[i - 1], "sh+1=" + shape[i + 1]),
                *("s3-1=" + lower[i - 1][-3:], "s3+1=" + lower[i + 1][-3:]),
            ]
            for i, word in enumerate(lower[2:-2], 2)
        ]


class Nltk:
    module = "nltk"

    def train(self, sentences: Tagged, model: Path) -> None:
        import json
        import random

        from nltk.tag.perceptron import PerceptronTagger

        random.seed(0)
        tagger = PerceptronTagger(load=False)
        tagger.train([list(zip(*sentence, strict=True)) for sentence in sentences], nr_iter=5)
        model.write_text(json.dumps(tagger.encode_json_obj()))

    def load(self, model: Path) -> Tagger:
        import json

        from nltk.tag.perceptron import PerceptronTagger

        tagger = PerceptronTagger(load=False)
        tagger.decode_json_params(json.loads(model.read_text()))
        return lambda words: [tag for _, tag in tagger.tag(words)]


class Udpipe:
    """UDPipe 1's tagger alone, on the one layer, with 5 iterations in place of its default 20."""

    module = "ufal.udpipe"
    options = "iterations=5;" + ";".join(
        f"{verb}_{layer}=0"
        for verb in ("use", "provide")
        for layer in ("lemma", "xpostag", "feats")
    )

    def train(self, sentences: Tagged, model: Path) -> None:
        from ufal import udpipe

        corpus, error = udpipe.Sentences(), udpipe.ProcessingError()
        for words, tags in sentences:
            sentence = udpipe.Sentence()
            for word, tag in zip(words, tags, strict=True):
                sentence.addWord(word).upostag = tag
            corpus.append(sentence)
        trained = udpipe.Trainer.train(
            "morphodita_parsito", corpus, udpipe.Sentences(), "none", self.options, "none", error
        )
        if error.occurred():
            sys.exit(error.message)
        model.write_bytes(trained)

    def load(self, model: Path) -> Tagger:
        from ufal import udpipe

        tagger = udpipe.Model.load(str(model))

        def tag(words: list[str]) -> list[str]:
            sentence = udpipe.Sentence()
            for word in words:
                sentence.addWord(word)
            tagger.tag(sentence, udpipe.Model.DEFAULT)
            return [word.upostag for word in sentence.words][1:]

        return tag


class Rustling:
    """A first-order HMM with its default options. Its states are the tags in sorted order."""

    module = "rustling"

    def train(self, sentences: Tagged, model: Path) -> None:
        from rustling.hmm import HiddenMarkovModel

        names = sorted({tag for _, tags in sentences for tag in tags})
        tagger = HiddenMarkovModel(n_states=len(names))
        tagger.fit([words for words, _ in sentences], [tags for _, tags in sentences])
        tagger.save(model)
        model.with_suffix(".tags").write_text("\n".join(names), "utf-8")

    def load(self, model: Path) -> Tagger:
        from rustling.hmm import HiddenMarkovModel

        names = model.with_suffix(".tags").read_text("utf-8").split("\n")
        tagger = HiddenMarkovModel(n_states=len(names))
        tagger.load(model)
        return lambda words: [names[state] for state in tagger.predict([words])[0]]


PEERS = {"crfsuite": Crfsuite(), "nltk": Nltk(), "udpipe": Udpipe(), "rustling": Rustling()}


def read_sentences(path: Path) -> Iterator[list[str]]:
    """The rows of each sentence of a file that has a blank line after each."""
    with path.open(encoding="utf-8", newline="\n") as lines:
        for blank, rows in groupby(lines, "\n".__eq__):
            if not blank:
                yield [row[:-1] for row in rows]


def main(name: str, action: str, model: str, file: str) -> None:
    sentences = read_sentences(Path(file))
    if action == "train":
        columns = (zip(*(row.split("\t") for row in rows), strict=True) for rows in sentences)
        PEERS[name].train([(list(words), list(tags)) for words, tags in columns], Path(model))
        return
    tag = PEERS[name].load(Path(model))
    for words in sentences:
        rows = "\n".join(map("\t".join, zip(words, tag(words), strict=True)))
        sys.stdout.buffer.write(f"{rows}\n\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
