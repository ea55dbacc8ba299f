"""Tagging an unknown word by its other contexts, after Umansky-Pesin et al. (2010), Coling.

For `a b U c d` there are three queries: `a b * c d`, `* * U c d` and `a b U * *`. What they find
is tagged, and the distributions are averaged with the guesser's. Unlike the paper, the result
is only a prior: the engine still chooses in the sentence at hand.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from tagtui.corpora.arrays import Flags, Offsets, owners
from tagtui.corpora.block import Block
from tagtui.engines.proposals import Proposals, Source
from tagtui.engines.tagger import Tagger

# The words of a query on each side of the unknown one.
REACH = 2
# The words of a found context that are kept on each side, and the contexts kept for a query.
MARGIN = 5
MOST_CONTEXTS = 8
# How many contexts the guesser's opinion is worth; and one in which another word stands.
GUESSER_WEIGHT = 1.0
REPLACEMENT_WEIGHT = 0.25


class Contexts(NamedTuple):
    """Word `middles[i]` of `text` speaks for the unknown token `askers[i]`, counted from 0."""

    text: Block
    middles: Offsets
    askers: Offsets
    # Whether that word is not the unknown one, but another in its place.
    replaced: Flags


class ContextSource(Protocol):
    source: Source

    def find(self, block: Block, tokens: Offsets) -> Iterator[tuple[Offsets, Contexts]]:
        """Those of the tokens that have contexts, with the contexts, some at a time."""


def combined(own: Proposals, contexts: Contexts, tagger: Tagger, source: Source) -> Proposals:
    """Each token's own tags, ranked anew."""
    found = tagger.tag(contexts.text).posteriors
    bounds, entries = found.entries(contexts.middles)
    voters, tokens = owners(bounds), owners(own.bounds)
    weights = np.where(contexts.replaced, REPLACEMENT_WEIGHT, 1)[voters]
    pairs, votes = tokens << 32 | own.tags, contexts.askers[voters] << 32 | found.tags[entries]
    order = pairs.argsort()
    places = order[pairs[order].searchsorted(votes).clip(max=len(pairs) - 1)]
    weights *= found.probabilities[entries] * (pairs[places] == votes)
    priors = GUESSER_WEIGHT * own.probabilities + np.bincount(places, weights, len(pairs))
    priors /= np.bincount(tokens, priors)[tokens]
    order = np.lexsort((-priors, tokens))
    evidence = own.evidence[order]
    evidence[:, 2] = priors[order]
    sources = np.full(len(own), source, np.uint8)
    return Proposals(own.bounds, own.tags[order], evidence[:, 2].copy(), evidence, sources)
