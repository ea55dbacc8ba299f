# mypy: disable-error-code="valid-type, index, attr-defined, misc, type-arg, untyped-decorator"
"""From the probabilities of a token's joint tags to those of their values in one layer.

Token i has the entries `bounds[i]` to `bounds[i + 1] - 1` of `tags` and `shares`, and was given
the tag `chosen[i]`. `values[tag]` numbers a tag's value.
"""

import cython
import numpy as np
from cython.cimports.libc.stdint import int32_t, int64_t

from tagtui.corpora.arrays import Floats, Ids


def agreement(
    bounds: cython.const[int64_t][:],
    tags: cython.const[int32_t][:],
    shares: cython.const[cython.float][:],
    values: cython.const[int32_t][:],
    chosen: cython.const[int32_t][:],
) -> Floats:
    """The probability of each token's own value."""
    result = np.empty(chosen.shape[0], np.float32)
    sums: cython.float[::1] = result
    token: cython.Py_ssize_t
    entry: int64_t
    with cython.nogil:
        for token in range(chosen.shape[0]):
            total: cython.double = 0
            for entry in range(bounds[token], bounds[token + 1]):
                total += shares[entry] * (values[tags[entry]] == values[chosen[token]])
            sums[token] = total
    return result


def runners_up(
    bounds: cython.const[int64_t][:],
    tags: cython.const[int32_t][:],
    shares: cython.const[cython.float][:],
    values: cython.const[int32_t][:],
    chosen: cython.const[int32_t][:],
    count: cython.Py_ssize_t,
    none: int32_t,
) -> tuple[Ids, Floats]:
    """By rank and token, the likeliest other values and their probabilities.

    `none` is greater than every value, and stands where there are no more.
    """
    # A spare rank takes what falls off the end.
    id_array = np.full((count + 1, chosen.shape[0]), none, np.int32)
    probability_array = np.zeros((count + 1, chosen.shape[0]), np.float32)
    ids: int32_t[:, ::1] = id_array
    probabilities: cython.float[:, ::1] = probability_array
    sums: cython.float[::1] = np.zeros(none, np.float32)
    token: cython.Py_ssize_t
    entry: int64_t
    with cython.nogil:
        for token in range(chosen.shape[0]):
            for entry in range(bounds[token], bounds[token + 1]):
                sums[values[tags[entry]]] += shares[entry]
            sums[values[chosen[token]]] = 0
            ranked: cython.Py_ssize_t = 0
            for entry in range(bounds[token], bounds[token + 1]):
                value: int32_t = values[tags[entry]]
                if sums[value] > 0:
                    rank: cython.Py_ssize_t = ranked
                    while rank and probabilities[rank - 1, token] < sums[value]:
                        ids[rank, token] = ids[rank - 1, token]
                        probabilities[rank, token] = probabilities[rank - 1, token]
                        rank -= 1
                    ids[rank, token] = value
                    probabilities[rank, token] = sums[value]
                    ranked = min(ranked + 1, count)
                sums[value] = 0
    return id_array[:count], probability_array[:count]
