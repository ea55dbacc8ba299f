"""Stacking: a second-level tagger, learned on dev, that weighs the members' probabilities.

It is a log-linear model over each token's candidate tags. Its measures are how sure each member is
of the tag, and its context is the word and the tags that the members favour around it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tagtui.corpora.arrays import Array, Floats, Ids, Keys, Offsets, owners
from tagtui.corpora.keys_kernel import KeyIndex, mixed
from tagtui.engines.combination.ballot import Ballot, Gold, Method
from tagtui.engines.combination.pooling import Pool
from tagtui.engines.model_file import Arrays
from tagtui.engines.options import Settings
from tagtui.engines.proposals import Distributions
from tagtui.engines.tagset import TagSet

# A candidate has at least this mean probability.
LEAST_SHARE = 0.005
MEASURES_PER_MEMBER = 3
# The L2 penalties. Dev corpora are small, so the many context features need a heavy one.
MEASURE_PENALTY, CONTEXT_PENALTY = 5, 200
STEPS = 50


class Stack(Method):
    summary = "a learned tagger over the members' probabilities and the context"
    ignored_dissent = 0.25

    def __init__(self, tagset: TagSet, members: int, settings: Settings, arrays: Arrays) -> None:
        super().__init__(tagset, members, settings, arrays)
        self._trust = arrays.checked("trust", np.float32, (MEASURES_PER_MEMBER * members,))
        self._index = KeyIndex(arrays.checked("keys", np.uint64))
        weights = arrays.checked("weights", np.float32, (len(self._index),))
        self._weights = np.append(weights, np.float32(0))

    @classmethod
    def learn(
        cls, tagset: TagSet, ballot: Ballot, gold: Gold, tokens: Offsets
    ) -> Mapping[str, Array]:
        found = Pool.of(
            [p.of_rows(tokens) for p in ballot.posteriors], len(tagset), LEAST_SHARE
        ).mean
        rows = owners(found.bounds)
        rights = np.bincount(rows, gold.agrees(tokens[rows], found.tags))
        tokens = tokens[(rights > 0) & (rights < np.diff(found.bounds))]
        candidates = Candidates.of(tagset, ballot, tokens)
        right = gold.agrees(tokens[owners(candidates.bounds)], candidates.tags)
        return _fitted(candidates, right)

    def first_choices(self, ballot: Ballot) -> Ids:
        return ballot.favourites

    def scores(self, ballot: Ballot, tokens: Offsets) -> Distributions:
        candidates = Candidates.of(self.tagset, ballot, tokens)
        scores = np.zeros(len(candidates.tags), np.float32)
        # Not a matrix product, whose rounding would depend on the size of the block.
        for measure, trust in zip(candidates.measures, self._trust, strict=True):
            scores += measure * trust
        for keys in candidates.context:
            scores += self._weights[self._index.find(keys)]
        return Distributions(
            candidates.bounds, candidates.tags, _softmax(candidates.bounds, scores)
        )

    def posteriors(self, ballot: Ballot) -> Distributions:
        return self.scores(ballot, np.arange(len(ballot.text.rows)))


@dataclass(eq=False)
class Candidates:
    """Some tokens' candidate tags. Each measure and each context feature has a row."""

    bounds: Offsets
    tags: Ids
    measures: Floats
    context: Keys

    @staticmethod
    def of(tagset: TagSet, ballot: Ballot, tokens: Offsets) -> "Candidates":
        text = ballot.text
        pool = Pool.of([p.of_rows(tokens) for p in ballot.posteriors], len(tagset), LEAST_SHARE)
        tags, rows = pool.mean.tags, owners(pool.mean.bounds)
        shares = np.ascontiguousarray(pool.shares.T)
        logs = np.log(shares + np.float32(1e-3)) / np.float32(3)
        is_guessed = text.prepared.by_type["guessed"][text.rows[tokens]][rows]
        measures = np.vstack((logs, shares, logs * is_guessed))
        before, after = _neighbours(ballot, tokens)
        classes = np.append(tagset.classes, -1)
        word = text.words.take(tokens).keys()
        pairs = (
            (tags, is_guessed),
            (tags, tags[pool.mean.bounds[rows]]),
            (tags, word[rows]),
            (tags, before[rows]),
            (tags, after[rows]),
            (classes[tags], classes[before][rows]),
            (classes[tags], classes[after][rows]),
        )
        context = [
            mixed((own.astype(np.int64) << 8 | i).astype(np.uint64) << 32, other.astype(np.uint64))
            for i, (own, other) in enumerate(pairs)
        ]
        return Candidates(pool.mean.bounds, tags, measures, np.array(context))


def _neighbours(ballot: Ballot, tokens: Offsets) -> Array:
    """The tag that most members favour before each token, and after it; -1 outside its sentence."""
    windows = ballot.text.windows
    ends = windows.searchsorted(tokens, "right")
    inside = np.concatenate((tokens > windows[ends - 1], tokens + 1 < windows[ends]))
    choices = ballot.favourites.take(np.concatenate((tokens - 1, tokens + 1)), 1, mode="clip")
    votes = (choices[:, None] == choices).sum(axis=0, dtype=np.uint8)
    commonest = choices[votes.argmax(axis=0), np.arange(len(inside))]
    return np.where(inside, commonest, -1).reshape(2, -1)


def _softmax(bounds: Offsets, scores: Array) -> Floats:
    rows = owners(bounds)
    weights = np.exp(scores - np.maximum.reduceat(scores, bounds[:-1])[rows])
    return np.asarray(weights / np.bincount(rows, weights)[rows], scores.dtype)


def _fitted(candidates: Candidates, right: Array) -> dict[str, Array]:
    """The weights that make the right candidates likeliest."""
    from scipy.optimize import minimize

    index = KeyIndex()
    features = index.add(candidates.context.ravel())[0].reshape(candidates.context.shape)
    measures, rows = candidates.measures, owners(candidates.bounds)
    count = len(measures)
    # With nothing to learn from, the members' probabilities are multiplied.
    start = np.zeros(count + len(index))
    start[: count // MEASURES_PER_MEMBER] = 3 * MEASURES_PER_MEMBER / count
    penalties = np.repeat([MEASURE_PENALTY, CONTEXT_PENALTY], [count, len(index)])

    def loss(moved: Array) -> tuple[float, Array]:
        weights = start + moved
        scores = weights[:count].astype(np.float32) @ measures + weights[count:][features].sum(0)
        shares = _softmax(candidates.bounds, scores)
        hits = np.bincount(rows, shares * right) + 1e-30
        errors = shares - shares * right / hits[rows]
        context = np.bincount(features.ravel(), np.tile(errors, len(features)), len(index))
        slopes = np.append(measures @ errors.astype(np.float32), context) + penalties * moved
        return penalties @ moved**2 / 2 - np.log(hits).sum(), slopes

    found = minimize(loss, 0 * start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    weights = (start + found.x).astype(np.float32)
    return {"trust": weights[:count], "keys": index.keys(), "weights": weights[count:]}
