"""Reading the lemmatizer's arrays from a model, which kernels then trust."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import DTypeLike

from tagtui.corpora.arrays import Array, Ids, Offsets, bounds_of
from tagtui.corpora.strings import Strings
from tagtui.errors import ModelError


def damaged(name: str) -> ModelError:
    return ModelError(
        f"The model's lemma table {name!r} is missing or damaged. "
        "Copy the model again, or train it anew."
    )


def array(
    arrays: Mapping[str, Array], name: str, dtype: DTypeLike, size: int | None = None
) -> Array:
    found = arrays.get(name)
    if found is None or found.dtype != dtype or found.ndim != 1 or size not in (None, len(found)):
        raise damaged(name)
    return np.ascontiguousarray(found)


def ids(arrays: Mapping[str, Array], name: str, below: int, size: int | None = None) -> Ids:
    found = array(arrays, name, np.int32, size)
    if len(found) and not 0 <= found.min() <= found.max() < below:
        raise damaged(name)
    return found


def bounds(arrays: Mapping[str, Array], name: str, total: int, runs: int | None = None) -> Offsets:
    """The boundaries of runs that are stored as their lengths."""
    found = bounds_of(ids(arrays, name, total + 1, runs))
    if found[-1] != total:
        raise damaged(name)
    return found


def strings(arrays: Mapping[str, Array], name: str) -> Strings:
    text = array(arrays, name, np.uint8)
    cuts = bounds(arrays, f"{name}_sizes", len(text))
    starts, data = cuts[:-1], text.tobytes()
    try:
        data.decode()
    except UnicodeDecodeError:
        raise damaged(name) from None
    # A NUL after each string shows that none is cut in the middle of a letter.
    if (cuts[1:] == starts).any() or text[cuts[1:] - 1].any():
        raise damaged(name)
    return Strings(data, starts, cuts[1:] - 1)


def from_strings(name: str, texts: Strings) -> dict[str, Array]:
    return {
        name: np.frombuffer(texts.packed().data, np.uint8),
        f"{name}_sizes": (texts.ends - texts.starts + 1).astype(np.int32),
    }
