# Constants, so that the compiler unrolls and vectorises the loops over them.
# A word type's vector is [LEFT | SELF | RIGHT | two values | their two gates].
from libc.stdint cimport int16_t

cdef enum:
    HIDDEN = 64
    MEMORY = 32
    LEFT = 0
    SELF = HIDDEN
    RIGHT = 2 * HIDDEN
    VALUES = 3 * HIDDEN
    GATES = VALUES + 2 * MEMORY
    VECTOR = GATES + 2 * MEMORY
    MEMORIES = 2 * MEMORY

ctypedef int16_t ShortHidden[HIDDEN]
ctypedef int16_t ShortMemory[MEMORY]
ctypedef float FloatMemories[MEMORIES]
