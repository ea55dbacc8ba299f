"""The spelling under which words are looked up. Output always shows a word as it came."""

import re
import unicodedata

from tagtui.corpora.strings import Strings

VARIANTS = {
    **dict.fromkeys("‘’‚‛ʼ", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("\u00a0\u202f", " "),
    # Arabic letters and digits that Persian writers use for the Persian ones.
    **dict(zip("يىك٠١٢٣٤٥٦٧٨٩", "ییک۰۱۲۳۴۵۶۷۸۹", strict=True)),
    # Soft hyphen, tatweel, and marks of direction and line breaking.
    **dict.fromkeys("\u00ad\u0640\u200b\u200e\u200f\u2060\ufeff", ""),
    # Ligatures and Arabic presentation forms, as text copied from a PDF has them.
    **{
        chr(code): unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0xFB00, 0xFB07), *range(0xFB50, 0xFC00), *range(0xFE80, 0xFEFD))
    },
}
VARIANTS = {old: "".join(VARIANTS.get(c, c) for c in new) for old, new in VARIANTS.items()}
VARIANT = re.compile(f"[{''.join(VARIANTS)}]")


def normalise_text(text: str) -> str:
    return unicodedata.normalize("NFC", VARIANT.sub(lambda match: VARIANTS[match[0]], text))


def normalised(words: Strings) -> Strings:
    """The words in NFC, with quotes and letter variants made uniform."""
    words = words.packed()
    if words.data.isascii():
        return words
    return _respelled(words, normalise_text(words.data.decode()))


def lowered(words: Strings, is_packed: bool = False) -> Strings:
    words = words if is_packed else words.packed()
    if words.data.isascii():
        return Strings(words.data.lower(), words.starts, words.ends)
    return _respelled(words, words.data.decode().lower())


def _respelled(words: Strings, text: str) -> Strings:
    """Cut `text`, which is the packed `words` spelled anew, at the NULs that ended them."""
    pieces = Strings.terminated(text.encode())
    if len(pieces) == len(words):
        return pieces
    # Some words hold a NUL of their own, and so span several pieces.
    last = Strings.terminated(words.data).ends.searchsorted(words.ends)
    first = Strings.terminated(words.data).starts.searchsorted(words.starts)
    return Strings(pieces.data, pieces.starts[first], pieces.ends[last])
