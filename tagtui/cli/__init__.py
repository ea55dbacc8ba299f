"""The command line."""

import gc
import os
import sys

# Each command lives in the module of its name, as a function of that name or, for a group of
# commands, as a `typer.Typer` called `app`. Only the chosen one is imported.
COMMANDS: dict[str, str] = {
    "tag": "tagtui.cli.tag",
    "convert": "tagtui.cli.convert",
    "tui": "tagtui.cli.tui",
    "train": "tagtui.cli.train",
    "eval": "tagtui.cli.eval",
    "lexicon": "tagtui.cli.lexicon",
    "crossval": "tagtui.cli.crossval",
    "curve": "tagtui.cli.curve",
    "tune": "tagtui.cli.tune",
    "combine": "tagtui.cli.combine",
    "corpus": "tagtui.cli.corpus",
    "models": "tagtui.cli.models",
    "engines": "tagtui.cli.engines",
    "explain": "tagtui.cli.explain",
    "rules": "tagtui.cli.rules",
}


def main() -> None:
    """Run the `tagtui` command."""
    # Starting a BLAS thread for each core costs more than tagging a page does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # Until the imports are done.
    try:
        from tagtui.cli.app import run

        run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
