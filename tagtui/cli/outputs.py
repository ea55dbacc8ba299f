"""Checking where a model will be written."""

import os
from pathlib import Path

from tagtui.corpora.files import is_among
from tagtui.errors import InputError, UsageError


def check_output(output: Path, inputs: list[str | Path | None]) -> None:
    """Fail before the training, not after it."""
    if str(output) == "-":
        raise UsageError("a model is not written to standard output. Give -o a file's name.")
    if is_among(output, inputs):
        raise UsageError(f"{output}: the model would overwrite an input. Choose another name.")
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"{output}: cannot be written. Name a file in a folder that exists.")
