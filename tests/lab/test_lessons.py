import struct

import pytest

from tagtui.corpora.block import Block
from tagtui.corpora.strings import Strings
from tagtui.errors import InputError
from tagtui.lab.lessons import taught_text
from tagtui.lab.prose import paragraphs

PLAN = {"engine": "crf", "words": 100, "texts": [{"files": "sayings.dat"}]}


@pytest.fixture
def gold():
    corpus = Block.of([["The", "cat", "naps", "."]])
    corpus.given["upos"] = Strings.of(["DET", "NOUN", "VERB", "PUNCT"])
    return corpus


def test_prose_is_tagged_once_and_held_out_sentences_never_reach_the_student(gold, tmp_path):
    sayings = [
        "The dog\nnaps.",
        "The cat eats.",
        "Il gatto dorme.",
        "The %s naps.",
        "The dog naps!",
    ]
    (tmp_path / "sayings").write_text("\n%\n".join(sayings))
    (tmp_path / "sayings.dat").touch()
    taught = taught_text(tmp_path, "en", PLAN, gold, [Block.of([["the", "cat", "eats"]])])
    assert taught.words.tolist() == ["The", "dog", "naps", "."]
    assert taught.given["upos"][0] == "DET"
    for path in tmp_path.iterdir():
        if path.is_file() and path.name != "en.taught.conllu.gz":
            path.unlink()
    assert taught_text(tmp_path, "en", PLAN, gold, []).words.tolist() == taught.words.tolist()
    assert not taught_text(tmp_path, "en", PLAN, gold, [taught])


def test_missing_packages_are_named(gold, tmp_path):
    with pytest.raises(InputError, match=r"nothing matches sayings\.dat"):
        taught_text(tmp_path, "en", PLAN, gold, [])


def test_paragraphs_come_from_pages_and_message_catalogues(tmp_path):
    (tmp_path / "a.html").write_text("<h1>Not this one</h1><p>Lui <b>e'</b>\nqui &amp; ora.</p>")
    page = {"files": "*.html", "paragraph": "(?s)<p>(.*?)</p>", "replace": [["e'", "è"]]}
    assert list(paragraphs(tmp_path, page)) == ["Lui è qui & ora."]
    header = struct.pack("<11I", 0x950412DE, 0, 1, 28, 36, 0, 0, 5, 44, 5, 50)
    (tmp_path / "a.mo").write_bytes(header + b"a b c\0x y z\0")
    assert list(paragraphs(tmp_path, {"files": "*.mo"})) == ["x y z"]
    assert list(paragraphs(tmp_path, {"files": "*.mo", "originals": True})) == ["a b c"]
