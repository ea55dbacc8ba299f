"""How far a score can be trusted. Sentences are the unit, since errors in one come together.

Sentences with the same outcome are interchangeable, so each round draws a count for each
outcome, and the cost does not grow with the corpus.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tagtui.corpora.arrays import Array, Offsets

RESAMPLES = 1000
PERMUTATIONS = 10_000

Interval = tuple[float, float]


def bootstrap(outcomes: Counter[tuple[int, int]], seed: int) -> Interval:
    """The 95% percentile interval of the sum of the first numbers over that of the second."""
    table = np.array(sorted((*outcome, count) for outcome, count in outcomes.items()))
    values, counts = table[:, :2], table[:, 2]
    draws = np.random.default_rng(seed).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)
    sums = draws @ values
    ratios = np.sort(sums[:, 0] / sums[:, 1])
    return float(ratios[RESAMPLES // 40]), float(ratios[-1 - RESAMPLES // 40])


@dataclass(frozen=True)
class Difference:
    """The first tagger's accuracy less the second's."""

    difference: float
    interval: Interval
    p_value: float

    @staticmethod
    def of(first: Offsets, second: Offsets, lengths: Offsets, seed: int) -> "Difference":
        """From the number of tokens that each got right in each sentence."""
        leads = first - second
        outcomes = Counter(zip(leads.tolist(), lengths.tolist(), strict=True))
        return Difference(
            float(leads.sum() / lengths.sum()), bootstrap(outcomes, seed), _p_value(leads, seed)
        )


def _p_value(leads: Array, seed: int) -> float:
    """A two-sided paired permutation test: each sentence's two results swap by a coin's toss."""
    sizes, counts = np.unique(np.abs(leads), return_counts=True)
    heads = np.random.default_rng(seed).binomial(counts, 0.5, (PERMUTATIONS, len(counts)))
    as_large = np.abs((2 * heads - counts) @ sizes) >= abs(leads.sum())
    return (int(as_large.sum()) + 1) / (PERMUTATIONS + 1)
