"""What the training corpus says about words: the lexicon, and the suffix guesser made from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tagtui.corpora.arrays import Array, Flags, Ids, owners
from tagtui.corpora.keys_kernel import KeyIndex
from tagtui.corpora.strings import Strings
from tagtui.engines import lexicon_kernel
from tagtui.engines.model_file import Arrays, prefixed, string_arrays
from tagtui.engines.proposals import Proposals, Source
from tagtui.engines.tag_counts import TagCounts
from tagtui.engines.word_types import FORM, LOWER, SUFFIXES, WordTypes

if TYPE_CHECKING:
    from tagtui.engines.open_task import TrainedDictionary

# Unknown words behave like rare ones, so the guesser learns from words seen at most this often.
RARE = 10
NO_TAG = np.array([-1], np.int32)
SOURCE_IF_SEEN = np.array([Source.GUESSER, Source.MODEL], np.uint8)


@dataclass(eq=False)
class Lexicon:
    """Tag counts by exact form (a row for each of `words`), by lower-case form and by suffix."""

    words: Strings
    exact: TagCounts
    folded: TagCounts
    suffixes: TagCounts
    tag_count: int
    # From `train --backup`.
    dictionary: "TrainedDictionary | None" = None

    @staticmethod
    def learn(
        words: Strings, tags: Ids, tag_count: int, base: "Lexicon | None" = None
    ) -> "Lexicon":
        """Count tokens, which are in their look-up spelling, on top of those of `base`."""
        weights = np.ones(len(words), np.int32)
        if base:
            words = Strings.concatenate([base.words.take(owners(base.exact.bounds)), words])
            tags = np.concatenate((base.exact.tags, tags))
            weights = np.concatenate((base.exact.counts, weights))
        keys = words.keys()
        exact = TagCounts.tally(keys, tags, weights)
        types = WordTypes.of(words.take(KeyIndex().add(keys)[1]))
        rows = owners(exact.bounds)
        folded = TagCounts.tally(types.keys[rows, LOWER], exact.tags, exact.counts)
        rare = exact.totals[rows] <= RARE
        chains = _suffix_chains(types)[rows[rare]]
        suffix_tags = np.broadcast_to(exact.tags[rare, None], chains.shape)
        suffixes = TagCounts.tally(chains[chains != 0], suffix_tags[chains != 0])
        return Lexicon(types.words, exact, folded, suffixes, tag_count)

    @staticmethod
    def load(arrays: Arrays, tag_count: int) -> "Lexicon":
        words = arrays.strings("words")
        exact = Arrays({**arrays.part("exact"), "keys": words.keys()})
        parts = (exact, arrays.part("folded"), arrays.part("suffixes"))
        forms, folded, suffixes = (TagCounts.load(part, tag_count) for part in parts)
        return Lexicon(words, forms, folded, suffixes, tag_count)

    def arrays(self) -> dict[str, Array]:
        exact = self.exact.arrays()
        del exact["keys"]
        return (
            string_arrays("words", self.words)
            | prefixed("exact", exact)
            | prefixed("folded", self.folded.arrays())
            | prefixed("suffixes", self.suffixes.arrays())
        )

    @cached_property
    def tag_totals(self) -> Array:
        """How often each tag was seen."""
        return np.bincount(self.exact.tags, self.exact.counts, self.tag_count)

    def knows(self, types: WordTypes) -> Flags:
        return self.exact.index.find(types.keys[:, FORM]) >= 0

    def propose(
        self, types: WordTypes, own_tags: Ids | None = None, as_written: Flags | None = None
    ) -> Proposals:
        """Each word's tags in the lexicon, in any letter case, and for a rare word the guesser's.

        In training, `own_tags` leaves one sighting of each word out, so that rare words look as
        unknown ones will; `as_written` is false for a word that was recased since it was counted.
        """
        if own_tags is None:
            own_tags = NO_TAG.repeat(len(types))
        chains = _suffix_chains(types)
        bounds, tags, priors, evidence, seen = self._proposer.propose(
            self.exact.index.find(types.keys[:, FORM]),
            self.folded.index.find(types.keys[:, LOWER]),
            self.suffixes.index.find(chains.ravel()).reshape(chains.shape),
            own_tags if as_written is None else np.where(as_written, own_tags, np.int32(-1)),
            own_tags,
        )
        found = Proposals(bounds, tags, priors, evidence, SOURCE_IF_SEEN.take(seen))
        return self.dictionary.raised(types, found) if self.dictionary else found

    @cached_property
    def _proposer(self) -> lexicon_kernel.Proposer:
        return lexicon_kernel.Proposer(self.exact, self.folded, self.suffixes, self.tag_count, RARE)


def _suffix_chains(types: WordTypes) -> Array:
    return lexicon_kernel.suffix_chains(types.keys[:, SUFFIXES.start : SUFFIXES.stop], types.cases)
