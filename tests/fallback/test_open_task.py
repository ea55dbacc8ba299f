import random

import pytest


def corpus(words):
    return "".join(f"so\tC\n{word}\t{tag}\n\n" for word, tag in words)


@pytest.fixture
def words():
    """Neither their spelling nor their context tells their tags."""
    draw = random.Random(0)
    return [("".join(draw.choices("abcdefgh", k=9)), draw.choice("NV")) for _ in range(700)]


def accuracy(cli, write, tmp_path, words, *options):
    model = tmp_path / "model"
    trained = cli("train", write("train.tsv", corpus(words[:600])), "-o", model, *options)
    assert trained.exit_code == 0, trained.stderr
    (tmp_path / "backup").unlink(missing_ok=True)
    rows = cli("tag", write("new.tsv", corpus(words[600:])), "-m", model).stdout
    return sum(f"{word}\t{tag}\n" in rows for word, tag in words[600:]) / 100


def test_crf_learns_what_a_dictionarys_own_labels_mean(cli, write, tmp_path, words):
    assert accuracy(cli, write, tmp_path, words) < 0.7
    backup = write("backup", "".join(f"{word}\tclass{ord(tag)}\n" for word, tag in words))
    assert accuracy(cli, write, tmp_path, words, "--backup", backup) > 0.95


@pytest.mark.parametrize("engine", ["crf", "tnt", "svm"])
def test_the_model_keeps_the_dictionary(cli, write, tmp_path, words, engine):
    backup = write("backup", "".join(f"{word}\t{tag}\n" for word, tag in words))
    assert accuracy(cli, write, tmp_path, words, "--backup", backup, "-e", engine) > 0.9
