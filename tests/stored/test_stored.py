"""Files that each format version wrote must keep opening. Add to these; never rewrite one."""

import json
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def answers(cli, *options):
    result = cli("tag", HERE / "text.txt", "-c", "token,xpos,upos,feats,lemma,source", *options)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.parametrize("model", sorted(HERE.glob("v*/*.tagtui")), ids=lambda path: path.stem)
def test_a_model_tags_as_it_did(cli, model):
    assert answers(cli, "-m", model) == model.with_suffix(".tsv").read_text("utf-8")


def test_a_lexicon_index(cli):
    rows = answers(cli, "-m", HERE / "v1/tnt.tagtui", "--backup", HERE / "v1/words.lex")
    assert "zorped\tJJ\tADJ\tDegree=Pos\tzorpy\tbackup" in rows.splitlines()


def test_a_store(cli, tmp_path, monkeypatch):
    shutil.copy(HERE / "v1/store.sqlite", tmp_path)
    monkeypatch.setenv("TAGTUI_HOME", str(tmp_path))
    listed = json.loads(cli("lexicon", "list", "--json").stdout)
    assert listed == json.loads((HERE / "v1/store.json").read_text("utf-8"))
