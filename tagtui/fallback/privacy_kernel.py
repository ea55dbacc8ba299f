# mypy: disable-error-code="valid-type, index, attr-defined, misc, type-arg, untyped-decorator"
"""Finding the runs of tokens that spell an address, a number or a key."""

import cython
import numpy as np
from cython.cimports.libc.stdint import int64_t, uint8_t

from tagtui.corpora.arrays import Flags

# What a byte may be. A joiner belongs with its neighbours even across spaces: `jo @ example`.
LOWER = cython.declare(uint8_t, 1)
UPPER = cython.declare(uint8_t, 2)
TELLING = cython.declare(uint8_t, 4)
STOP = cython.declare(uint8_t, 8)
JOINER = cython.declare(uint8_t, 16)
HYPHEN = cython.declare(uint8_t, 32)
CONSONANT = cython.declare(uint8_t, 64)
HEXADECIMAL = cython.declare(uint8_t, 128)

KINDS = np.zeros(256, np.uint8)
KINDS[ord("a") : ord("z") + 1] = LOWER
# The bytes that start a letter of another alphabet.
KINDS[0xC3:0xE2] = LOWER
KINDS[ord("A") : ord("Z") + 1] = UPPER
KINDS[list(b"0123456789+~|")] = TELLING
KINDS[list(b"@/\\_=")] = TELLING | JOINER
KINDS[list(b".:")] = STOP
KINDS[ord("-")] = HYPHEN
KINDS[list(b"bcdfghjklmnpqrstvwxzBCDFGHJKLMNPQRSTVWXZ")] |= CONSONANT
KINDS[list(b"abcdefABCDEF")] |= HEXADECIMAL


def keys(
    data: bytes, starts: cython.const[int64_t][::1], ends: cython.const[int64_t][::1]
) -> Flags:
    """Whether each word is hexadecimal, unpronounceable, or has more capitals than a name has."""
    text: cython.p_const_uchar = data
    kinds: uint8_t[::1] = KINDS
    result = np.zeros(starts.shape[0], np.uint8)
    flags: uint8_t[::1] = result
    i: cython.Py_ssize_t
    j: int64_t
    for i in range(starts.shape[0]):
        size: int64_t = ends[i] - starts[i]
        shared: uint8_t = HEXADECIMAL
        consonants: cython.int = 0
        capitals: cython.int = 0
        seams: cython.int = 0
        for j in range(starts[i], ends[i]):
            kind: uint8_t = kinds[text[j]]
            shared &= kind
            consonants = consonants + 1 if kind & CONSONANT else 0
            flags[i] |= consonants >= 8
            if kind & UPPER:
                capitals += 1
                seams += j > starts[i] and ord("a") <= text[j - 1] <= ord("z")
        flags[i] |= (shared != 0 and size >= 8) or capitals >= 16
        flags[i] |= seams > 1 or (seams > 0 and capitals > 3)
    return result.view(np.bool_)


def private(
    data: bytes,
    starts: cython.const[int64_t][::1],
    ends: cython.const[int64_t][::1],
    spaces: cython.const[uint8_t][::1],
    sentence_ends: cython.const[uint8_t][::1],
    spacing_is_lost: cython.bint,
) -> Flags:
    """Where the spacing is lost, a full stop inside a sentence is taken to join its neighbours."""
    text: cython.p_const_uchar = data
    kinds: uint8_t[::1] = KINDS
    count: cython.Py_ssize_t = starts.shape[0]
    result = np.zeros(count, np.uint8)
    flags: uint8_t[::1] = result
    first: cython.Py_ssize_t = 0
    seen: uint8_t = 0
    previous: uint8_t = 0
    seams: cython.int = 0
    i: cython.Py_ssize_t
    j: int64_t
    with cython.nogil:
        for i in range(count):
            for j in range(starts[i], ends[i]):
                kind: uint8_t = kinds[text[j]]
                seen |= kind
                if previous == STOP and kind & (LOWER | UPPER):
                    seen |= TELLING
                seams += kind == HYPHEN and previous != HYPHEN
                seams += kind & UPPER != 0 and previous & LOWER != 0
                previous = kind
            joined: cython.bint = False
            if i + 1 < count and not sentence_ends[i]:
                joined = not spaces[i]
                for j in range(i, i + 2):
                    if 0 < ends[j] - starts[j] <= 3:
                        last: cython.uchar = text[ends[j] - 1]
                        joined |= kinds[last] & JOINER != 0
                        joined |= spacing_is_lost and last == ord(".") and ends[j] - starts[j] == 1
            if not joined:
                if seen & TELLING or seams > 2:
                    flags[first : i + 1] = 1
                first, seen, previous, seams = i + 1, 0, 0, 0
    return result.view(np.bool_)
