import os
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from tagtui.cli.app import application

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

CORPORA = Path(os.environ.get("TAGTUI_CORPORA", Path(__file__).parents[2] / "shared/corpora"))


@pytest.fixture(scope="session")
def corpus_file():
    """Find a split of a public corpus, or skip the test."""

    def find(name, split):
        found = sorted((CORPORA / name).glob(f"{split}.*"))
        if not found:
            pytest.skip(f"needs the corpus {name} in {CORPORA}; set TAGTUI_CORPORA")
        return found[0]

    return find


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGTUI_HOME", str(tmp_path / "tagtui-home"))


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process: `cli("tag", "-c", "upos", input="Hi.")`."""

    def run(command, *arguments, input=None):
        arguments = [command, *map(str, arguments)]
        return CliRunner().invoke(application([command]), arguments, input, catch_exceptions=False)

    return run
