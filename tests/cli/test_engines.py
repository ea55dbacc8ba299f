import json
import sys

from tagtui.engines.registry import BUILT_IN

PLUGIN = """
from tagtui.engines.mle import Mle
from tagtui.engines.options import Option

class Contrary(Mle):
    summary = "the least likely tag"
    options = (*Mle.options, Option("mood", "sour", "how it feels", choices=("sour", "sweet")))

    def choose(self, text):
        return text.proposals.tags[text.proposals.bounds[text.rows + 1] - 1]
"""


def test_lists_every_engine_with_its_options(cli):
    listed = {facts["name"]: facts for facts in json.loads(cli("engines", "--json").stdout)}
    assert list(listed) == list(BUILT_IN)
    assert "en" in listed["crf"]["bundled"]
    order = listed["tnt"]["options"][0]
    assert (order["name"], order["default"], order["limits"]) == ("order", 2, [1, 3])
    shown = cli("engines", "tnt").stdout
    assert "1 to 3" in shown
    assert "crf" not in shown


def test_an_unknown_engine_is_wrong_usage(cli):
    result = cli("engines", "hmm")
    assert result.exit_code == 2
    assert "tnt" in result.stderr


def test_another_package_adds_an_engine(cli, tmp_path, monkeypatch):
    (tmp_path / "contrary.py").write_text(PLUGIN)
    record = tmp_path / "contrary-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: contrary\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[tagtui.engines]\ncontrary = contrary:Contrary\n")
    corpus, model = tmp_path / "corpus.tsv", tmp_path / "model.tagtui"
    corpus.write_text("run\tV\n\n" * 3 + "run\tN\n\n")
    with monkeypatch.context() as installed:
        installed.syspath_prepend(tmp_path)
        assert "sour, sweet" in cli("engines").stdout
        cli("train", corpus, "-e", "contrary", "--set", "mood=sweet", "-o", model)
        assert cli("tag", "-m", model, corpus).stdout == "run\tN\n\n" * 4
    del sys.modules["contrary"]
    assert "needs the engine 'contrary'" in cli("tag", "-m", model, corpus).stderr
