cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from tagtui.corpora.keys_kernel cimport KeyIndex

@cython.final
cdef class Table:
    cdef uint8_t filter[0x10000]
    cdef uint8_t joins[0x10000]
    cdef bint elisions, ordinals, repeats, separate_dot, has_plain_endings
    cdef KeyIndex _index
    cdef int32_t[::1] _splits
    cdef int32_t[::1] part_bounds, widths, text_bounds
    cdef bytes texts

    cdef int32_t find(self, uint64_t key, int heading) noexcept nogil
    cdef void _mark_word(self, str word) noexcept
    cdef void _mark_ending(self, str ending) noexcept
