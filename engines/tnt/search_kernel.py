# mypy: disable-error-code="valid-type, index, attr-defined, misc, type-arg, untyped-decorator"
"""Beam search through a Markov chain of any order.

A state is the longest recent history that training saw, so paths merge as early as they can.
"""

import cython
import numpy as np
from cython.cimports.libc.stdint import int32_t, int64_t, uint64_t

from tagtui.corpora.arrays import Array, Floats, Ids, Offsets
from tagtui.engines.engine import Text

# The most paths that reach one token.
MAX_PATHS = cython.declare(cython.int, 256)
TINY = cython.declare(cython.float, 1e-12)

Arc = cython.struct(state=int32_t, symbol=int32_t, target=int32_t, factor=cython.float)
ARC = np.dtype([("state", "i4"), ("symbol", "i4"), ("target", "i4"), ("factor", "f4")])
Path = cython.struct(state=int32_t, tag=int32_t, before=int32_t, score=cython.float)
PATH = np.dtype([("state", "i4"), ("tag", "i4"), ("before", "i4"), ("score", "f4")])


@cython.final
@cython.cclass
class Chain:
    """The states are the n-grams that have branches; the first `size` are the single symbols."""

    size: int32_t
    # A hash table of the seen n-grams, and after it each symbol's arc for when none was seen.
    arcs: Arc[::1]
    slots: int64_t
    shift: cython.int
    # For each state, the one that forgets its oldest symbol, or -1.
    shorter: int32_t[::1]

    def __init__(
        self,
        size: int,
        bounds: cython.const[int64_t][::1],
        symbols: cython.const[int32_t][::1],
        gains: cython.const[cython.float][::1],
        unigram: cython.float,
    ) -> None:
        bits = (2 * symbols.shape[0] + 1).bit_length()
        self.size, self.slots, self.shift = size, 1 << bits, 64 - bits
        self.arcs = np.full(4 * (self.slots + size), -1, np.int32).view(ARC)
        states: int32_t = bounds.shape[0] - 1
        self.shorter = np.full(states, -1, np.int32)
        symbol: int32_t
        state: int32_t
        gram: int64_t
        for symbol in range(self.size):
            self.arcs[self.slots + symbol] = Arc(-1, symbol, symbol, unigram)
        for state in range(states):
            for gram in range(bounds[state], bounds[state + 1]):
                symbol = symbols[gram]
                lower: Arc = self.arc(self.shorter[state], symbol)[0]
                target: int32_t = self.size + gram
                if target <= state:
                    raise ValueError("the n-grams are out of order")
                if target < states:
                    self.shorter[target] = lower.target
                else:
                    target = lower.target
                self._slot(state, symbol)[0] = Arc(
                    state, symbol, target, lower.factor + gains[gram]
                )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _slot(self, state: int32_t, symbol: int32_t) -> cython.pointer[Arc]:
        key: uint64_t = cython.cast(uint64_t, state) << 16 | symbol
        at: int64_t = key * cython.cast(uint64_t, 0x9E3779B97F4A7C15) >> self.shift
        while self.arcs[at].state >= 0 and (
            self.arcs[at].state != state or self.arcs[at].symbol != symbol
        ):
            at = (at + 1) & (self.slots - 1)
        return cython.address(self.arcs[at])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def arc(self, state: int32_t, symbol: int32_t) -> cython.pointer[Arc]:
        while state >= 0:
            found: cython.pointer[Arc] = self._slot(state, symbol)
            if found.state >= 0:
                return found
            state = self.shorter[state]
        return cython.address(self.arcs[self.slots + symbol])

    def factors(self, symbols: list[int]) -> list[float]:
        """P(symbol | history) / P(symbol) along a whole sentence, and then for its end."""
        state: int32_t = self.size - 1
        found = []
        for symbol in [*symbols, self.size - 1]:
            found.append(self.arc(state, symbol).factor)
            state = self.arc(state, symbol).target
        return found


@cython.final
@cython.cclass
class Search:
    """One search of one text. Token i of a window has the paths `ends[i]` to `ends[i + 1] - 1`."""

    chain: Chain
    rows: cython.const[int32_t][::1]
    windows: cython.const[int64_t][::1]
    bounds: cython.const[int64_t][::1]
    tags: cython.const[int32_t][::1]
    priors: cython.const[cython.float][::1]
    shifts: cython.const[int32_t][::1]
    beam: cython.float
    floor: cython.float
    paths: Path[::1]
    ends: int32_t[::1]

    def __init__(self, chain: Chain, text: Text, beam: float, floor: float) -> None:
        self.chain, self.beam, self.floor = chain, beam, floor
        self.rows, self.windows = text.rows, text.windows
        self.bounds, self.tags = text.proposals.bounds, text.proposals.tags
        self.priors = text.proposals.probabilities
        self.shifts = text.prepared.by_type["shifts"]
        longest = int(np.diff(text.windows).max(initial=0))
        self.paths = np.empty(longest * MAX_PATHS + 1, PATH)
        self.ends = np.empty(longest + 1, np.int32)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _forward(self, start: int64_t, stop: int64_t, summing: cython.bint) -> int32_t:
        """Extend the paths through a window, and return the best whole one."""
        paths: cython.pointer[Path] = cython.address(self.paths[0])
        paths[0] = Path(self.chain.size - 1, 0, 0, 1)
        low: int32_t = 0
        high: int32_t = 1
        token: int64_t
        entry: int64_t
        old: int32_t
        new: int32_t
        score: cython.float
        self.ends[0] = 1
        for token in range(start, stop):
            row: int32_t = self.rows[token]
            least: cython.float = self.priors[self.bounds[row]] * self.floor
            end: int32_t = high
            best: cython.float = 0
            for entry in range(self.bounds[row], self.bounds[row + 1]):
                if self.priors[entry] < least:
                    break
                tag: int32_t = self.tags[entry]
                prior: cython.float = self.priors[entry] + TINY
                group: int32_t = end
                for old in range(low, high):
                    arc: cython.pointer[Arc] = self.chain.arc(
                        paths[old].state, tag + self.shifts[row]
                    )
                    score = paths[old].score * arc.factor * prior
                    if score < best * self.beam:
                        continue
                    new = end - 1
                    while new >= group and paths[new].state != arc.target:
                        new -= 1
                    if new < group:
                        if end - high == MAX_PATHS:
                            continue
                        paths[end] = Path(arc.target, tag, old, score)
                        end += 1
                    elif summing:
                        paths[new].score += score
                    elif score > paths[new].score:
                        paths[new].score, paths[new].before = score, old
                    best = max(best, score)
            low = high
            scale: cython.float = 1 / best
            for new in range(low, end):
                score = paths[new].score
                paths[high] = paths[new]
                paths[high].score = score * scale
                high += score >= best * self.beam
            high = max(high, low + 1)
            self.ends[token - start + 1] = high
        best = -1
        new = low
        for old in range(low, high):
            score = paths[old].score * self._closing(old)
            if score > best:
                best, new = score, old
        return new

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _closing(self, path: int32_t) -> cython.float:
        return self.chain.arc(self.paths[path].state, self.chain.size - 1).factor

    def best_tags(self) -> Ids:
        result = np.empty(self.rows.shape[0], np.int32)
        chosen: int32_t[::1] = result
        window: cython.Py_ssize_t
        token: int64_t
        with cython.nogil:
            for window in range(self.windows.shape[0] - 1):
                start: int64_t = self.windows[window]
                path: int32_t = self._forward(start, self.windows[window + 1], False)
                for token in range(self.windows[window + 1] - 1, start - 1, -1):
                    chosen[token] = self.paths[path].tag
                    path = self.paths[path].before
        return result

    def marginals(self, places: Offsets) -> Floats:
        """The probability of each proposal of each token, whose first stands at `places[token]`."""
        result: Array = np.zeros(places[len(places) - 1], np.float32)
        shares: cython.float[::1] = result
        firsts: cython.const[int64_t][::1] = places
        backward: cython.float[::1] = np.empty(self.paths.shape[0], np.float32)
        window: cython.Py_ssize_t
        token: int64_t
        path: int32_t
        with cython.nogil:
            for window in range(self.windows.shape[0] - 1):
                start: int64_t = self.windows[window]
                length: int64_t = self.windows[window + 1] - start
                self._forward(start, start + length, True)
                for path in range(self.ends[length - 1], self.ends[length]):
                    backward[path] = self._closing(path)
                for token in range(length - 1, -1, -1):
                    self._step_back(
                        token,
                        self.rows[start + token],
                        cython.address(backward[0]),
                        cython.address(shares[firsts[start + token]]),
                    )
        return result

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _step_back(
        self, token: int64_t, row: int32_t, backward: cython.p_float, shares: cython.p_float
    ) -> cython.void:
        """Give a token its shares, and the paths before it their backward scores."""
        low: int32_t = self.ends[token - 1] if token else 0
        high: int32_t = self.ends[token]
        total: cython.float = 0
        old: int32_t
        new: int32_t
        entry: int64_t
        for new in range(high, self.ends[token + 1]):
            total += self.paths[new].score * backward[new]
        for old in range(low, high):
            backward[old] = 0
        end: int32_t = high
        for entry in range(self.bounds[row], self.bounds[row + 1]):
            group: int32_t = end
            while end < self.ends[token + 1] and self.paths[end].tag == self.tags[entry]:
                shares[entry - self.bounds[row]] += self.paths[end].score * backward[end] / total
                end += 1
            for old in range(low, high if end > group else low):
                arc: cython.pointer[Arc] = self.chain.arc(
                    self.paths[old].state, self.tags[entry] + self.shifts[row]
                )
                for new in range(group, end):
                    if self.paths[new].state == arc.target:
                        flow: cython.float = arc.factor * (self.priors[entry] + TINY)
                        backward[old] += flow * backward[new] / total
