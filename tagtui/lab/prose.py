"""The raw text behind the taught bundled models, drawn from unpacked Debian packages."""

import gettext
import gzip
import html
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tagtui.errors import InputError

MARKUP = re.compile(r"<[^<>]*>")
# Placeholders, tables, commands and drawings are not prose.
NOT_PROSE = re.compile(r"%[\w(]|\$[A-Za-z{(]|[\\|=_{}<>^~\x00-\x08]|[-*#+]{3}")
LEAST_WORDS = 3


def paragraphs(packages: Path, source: Mapping[str, Any]) -> Iterator[str]:
    """The paragraphs of one of the `texts` in `recipes.toml`, which says what its keys mean."""
    paths = sorted(packages.glob(source["files"]))
    if not paths:
        raise InputError(
            f"{packages}: nothing matches {source['files']}. Unpack the Debian packages that "
            "recipes.toml names there: apt-get download NAME, then dpkg -x NAME_*.deb FOLDER."
        )
    for path in paths:
        text = _read(path, source.get("originals", False))
        for old, new in source.get("replace", []):
            text = re.sub(old, new, text)
        pattern = source.get("paragraph")
        for found in re.findall(pattern, text) if pattern else text.split("\n\n"):
            words = html.unescape(MARKUP.sub("", found)).split()
            if len(words) >= LEAST_WORDS and not NOT_PROSE.search(paragraph := " ".join(words)):
                yield paragraph


def _read(path: Path, originals: bool) -> str:
    if path.suffix == ".mo":
        with path.open("rb") as file:
            catalogue = vars(gettext.GNUTranslations(file))["_catalog"]
        pairs = [pair for pair in catalogue.items() if isinstance(pair[0], str) and pair[0]]
        return "\n\n".join(original if originals else text for original, text in pairs)
    if path.suffix == ".dat":
        # The index of the fortune file beside it, in which `%` parts the sayings.
        return re.sub(r"(?m)^%$|^\s+-- ", "\n", path.with_suffix("").read_text(encoding="utf-8"))
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
