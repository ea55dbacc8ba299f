import os
import struct
import subprocess
import sys

import pytest

TINY = "Cats\tNOUN\nnap\tVERB\n\n"


@pytest.fixture
def train(cli, tmp_path):
    def run(corpus, *options, name="corpus.tsv", output="model"):
        (tmp_path / name).write_text(corpus, "utf-8")
        return cli("train", tmp_path / name, "-o", tmp_path / output, *options)

    return run


@pytest.fixture
def tag(cli, tmp_path):
    def run(text, *options, model="model"):
        (tmp_path / "in.txt").write_text(text, "utf-8")
        return cli("tag", tmp_path / "in.txt", "-m", tmp_path / model, *options)

    return run


def test_two_words_are_enough(train, tag):
    assert train(TINY).exit_code == 0
    assert tag("Cats nap", "-c", "token,upos").stdout == TINY


def test_the_bytes_do_not_depend_on_the_hash_seed(tmp_path):
    (tmp_path / "c.tsv").write_text(TINY + "Dr.\tn:sg:m\nOwl's\tn:sg:f\n,\tp\n\n")
    for seed in "12":
        command = [sys.executable, "-m", "tagtui", "train", "c.tsv", "-o", seed]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_an_empty_corpus_leaves_the_old_model(train, tmp_path):
    train(TINY)
    before = (tmp_path / "model").read_bytes()
    assert train("").exit_code == 1
    assert (tmp_path / "model").read_bytes() == before


def test_too_many_tags(train):
    result = train("".join(f"word\tN-{n}\n\n" for n in range(20000)))
    assert result.exit_code == 1
    assert "20000" in result.stderr
    assert "column 2" in result.stderr


def test_the_corpus_is_never_overwritten(train, tmp_path):
    assert train(TINY, output="corpus.tsv").exit_code == 2
    assert (tmp_path / "corpus.tsv").read_text() == TINY


def test_reports_the_split_and_each_epoch(train, tmp_path):
    corpus = "kot\tsubst:sg\nkoty\tsubst:pl\nzły\tadj:sg\nzłe\tadj:pl\n\n"
    options = ("--dev", tmp_path / "corpus.tsv", "--set", "epochs=2")
    report = train(corpus, *options).stderr
    assert "split at ':'" in report
    assert report.count("% on dev") == 2
    assert "taken whole" in train(corpus, "--tag-split", "none").stderr


def test_a_layer_that_the_model_lacks(train, tag):
    train(TINY)
    result = tag("Cats", "-c", "lemma")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "does not predict lemma" in result.stderr


def test_own_tokenizer_and_upos_map(train, tag, tmp_path):
    (tmp_path / "rules.toml").write_text('[words]\nzum = "zu dem"\n')
    (tmp_path / "map.tsv").write_text("APPR\tADP\nART\tDET\nNN\tNOUN\n")
    options = ("--tokenizer", tmp_path / "rules.toml", "--upos-map", tmp_path / "map.tsv")
    assert train("zu\tAPPR\ndem\tART\nHaus\tNN\n\n", *options).exit_code == 0
    assert tag("zum Haus", "-c", "token,upos").stdout == "zum\tADP+DET\nHaus\tNOUN\n\n"


def test_a_continued_model_learns_new_words_and_keeps_the_old(train, tag):
    assert (
        train("We\tPRON\nsaw\tVERB\nquickly\tPROPN\n.\tPUNCT\n\n" * 200, "--base", "en").exit_code
        == 0
    )
    assert tag("We saw quickly.", "-c", "upos").stdout.split()[2] == "PROPN"
    assert tag("The prices fell.", "-c", "xpos,lemma").stdout.split() == [
        *("DT", "the", "NNS", "price", "VBD", "fall", ".", ".")
    ]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda model: b"\x80\x04K\x07.", "not a model"),
        (lambda model: b"<html>Moved</html>\n", "not a model"),
        (lambda model: b"", "not a model"),
        (lambda model: model[: len(model) // 2], "damaged"),
        (lambda model: model[:-1] + bytes([model[-1] ^ 1]), "damaged"),
        (lambda model: model[:8] + struct.pack("<I", 77) + model[12:], "version 77, and this"),
    ],
)
def test_a_bad_model_gets_its_own_reason(train, tag, tmp_path, damage, reason):
    train(TINY)
    (tmp_path / "bad").write_bytes(damage((tmp_path / "model").read_bytes()))
    result = tag("Cats", model="bad")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith(f"tagtui: {tmp_path / 'bad'}: ")
    assert reason in result.stderr


def test_a_single_sentence_is_learned(train, tag):
    words = [
        "the",
        "old",
        "mill",
        ",",
        "the",
        "new",
        "dam",
        "and",
        "a",
        "weir",
        "stand",
        "by",
        "the",
        "river",
    ]
    corpus = "".join(f"{word}\tT{len(word)}{word[0]}\n" for word in words) + "\n"
    train(corpus)
    assert tag(" ".join(words)).stdout == corpus
