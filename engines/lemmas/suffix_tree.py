"""Predicting a label from a word's context (such as its tag) and its ending."""

from collections.abc import Mapping

import numpy as np

from tagtui.corpora.arrays import Array, Floats, Ids, Keys
from tagtui.corpora.keys_kernel import KeyIndex
from tagtui.corpora.strings import Strings
from tagtui.engines.lemmas import stored
from tagtui.engines.lemmas.search_kernel import deepest_nodes, suffix_keys

# How many examples a node's parent counts for in the node's own estimate.
SMOOTHING = 2.0


def tree_arrays(
    name: str, roots: Keys, words: Strings, labels: Ids, width: int, depth: int
) -> dict[str, Array]:
    """For each root and suffix of up to `depth` bytes, the `width` likeliest labels."""
    levels = []
    parents = np.zeros(len(words), np.int32)
    best, odds = np.zeros((1, width), np.int32), np.zeros((1, width), np.float32)
    for length in range(depth + 1):
        keys = suffix_keys(roots, words.data, words.starts, words.ends, length)
        nodes, firsts = KeyIndex().add(keys)
        inherited = best[parents[firsts]], odds[parents[firsts]]
        best, odds = _likeliest(nodes, labels, *inherited)
        # Longer suffixes have nothing to add where the best label is always right.
        mistaken = np.bincount(nodes, labels != best[nodes, 0]) > 0
        useful = mistaken | (best[:, 0] != inherited[0][:, 0]) | (length == 0)
        levels.append((keys[firsts][useful], best[useful], odds[useful]))
        going = mistaken[nodes] & (words.ends - words.starts > length)
        roots, words, labels, parents = roots[going], words.take(going), labels[going], nodes[going]
    keys, best, odds = (np.concatenate(part) for part in zip(*levels, strict=True))
    return {
        f"{name}_nodes": keys,
        f"{name}_labels": best.ravel(),
        f"{name}_odds": np.ceil(255 * odds.ravel().clip(0, 1)).astype(np.uint8),
    }


def _likeliest(
    nodes: Ids, labels: Ids, parent_labels: Ids, parent_odds: Floats
) -> tuple[Ids, Floats]:
    """Each node's commonest labels and their probabilities, smoothed into its parent's."""
    count, width = parent_labels.shape
    voters = np.concatenate((nodes, np.arange(count).repeat(width))).astype(np.int64)
    pairs, pair = np.unique(voters << 32 | np.append(labels, parent_labels), return_inverse=True)
    votes = np.bincount(pair, np.append(np.ones(len(nodes)), SMOOTHING * parent_odds))
    order = np.lexsort((-votes, pairs >> 32))
    node, label, votes = pairs[order] >> 32, pairs[order] & 0xFFFFFFFF, votes[order]
    rank = np.arange(len(node)) - node.searchsorted(node)
    top = rank < width
    best, odds = np.zeros_like(parent_labels), np.zeros_like(parent_odds)
    best[node[top], rank[top]] = label[top]
    odds[node[top], rank[top]] = (votes / np.bincount(node, votes)[node])[top]
    return best, odds


class SuffixTree:
    """Row n of `labels` and `odds` is for node n. The last row, for node -1, is all zeros."""

    def __init__(self, arrays: Mapping[str, Array], name: str, width: int, labels: int) -> None:
        self._nodes = KeyIndex(keys := stored.array(arrays, f"{name}_nodes", np.uint64))
        best = stored.ids(arrays, f"{name}_labels", labels, len(keys) * width)
        odds = stored.array(arrays, f"{name}_odds", np.uint8, len(best))
        self.labels, self.odds = (
            np.append(table, np.zeros(width, table.dtype)).reshape(-1, width)
            for table in (best, odds)
        )

    def find(self, roots: Keys, words: Strings) -> Ids:
        """The node of each word's longest suffix, or -1 for a root that training never saw."""
        return deepest_nodes(self._nodes, roots, words.data, words.starts, words.ends)
