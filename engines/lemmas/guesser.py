"""Lemmas of words that the dictionary lacks: an edit in lower case, and then a casing."""

from collections.abc import Mapping

import numpy as np

from tagtui.corpora.arrays import Array, Ids, Keys
from tagtui.corpora.keys_kernel import KeyIndex, mixed
from tagtui.corpora.spelling import lowered
from tagtui.corpora.strings import Strings
from tagtui.engines.lemmas import stored
from tagtui.engines.lemmas.dictionary import Entries
from tagtui.engines.lemmas.edits_kernel import Edits, shapes, stems
from tagtui.engines.lemmas.suffix_tree import SuffixTree, tree_arrays

CANDIDATES = 4
SUFFIX_BYTES = 10
CASING_SUFFIX_BYTES = 4
# An edit that makes a known lemma wins over one this many times as likely.
KNOWN_BONUS = 30
EDIT_PARTS = ("prefixes", "suffixes", "endings")
LOWER, AS_WORD, TITLE, UPPER = CASINGS = range(4)


def guesser_arrays(entries: Entries, classes: Ids) -> dict[str, Array]:
    """Learn from each pair of form and tag once, since unknown words resemble rare ones."""
    forms, lemmas = lowered(entries.forms), lowered(entries.lemmas)
    stem = stems(forms, lemmas)
    parts = [
        Strings(forms.data, forms.starts, stem.starts),
        Strings(forms.data, stem.ends, forms.ends),
        Strings(lemmas.data, lemmas.starts + (stem.ends - stem.starts), lemmas.ends),
    ]
    # A word that shares nothing with its lemma (`was`, `be`) teaches nothing about others.
    regular = stem.ends > stem.starts
    parts = [Strings.concatenate([Strings.of([""]), part.take(regular)]) for part in parts]
    edits, firsts = KeyIndex().add(mixed(mixed(parts[0].keys(), parts[1].keys()), parts[2].keys()))
    tags, words = entries.tags[regular], forms.take(regular)

    word_classes = classes[entries.tags]
    known = mixed(lemmas.keys(), word_classes.astype(np.uint64))
    known_firsts = KeyIndex().add(known)[1]
    capitalised = lemmas.keys() != entries.lemmas.keys()
    casing_roots = _roots(word_classes, shapes(entries.forms, forms))

    arrays: dict[str, Array] = {
        "known_keys": known[known_firsts],
        "known_casings": _casings(entries.take(known_firsts), capitalised[known_firsts]),
        **tree_arrays("tag", _roots(tags), words, edits[1:], CANDIDATES, SUFFIX_BYTES),
        **tree_arrays("class", _roots(classes[tags]), words, edits[1:], CANDIDATES, SUFFIX_BYTES),
        **tree_arrays(
            "casing", casing_roots, forms, _casings(entries, capitalised), 1, CASING_SUFFIX_BYTES
        ),
    }
    for name, part in zip(EDIT_PARTS, parts, strict=True):
        arrays |= stored.from_strings(name, part.take(firsts))
    return arrays


def _casings(entries: Entries, capitalised: Array) -> Ids:
    casings = np.full(len(capitalised), LOWER, np.int32)
    casings[capitalised] = [
        UPPER if lemma.isupper() else TITLE if lemma == lemma.capitalize() else AS_WORD
        for lemma in entries.lemmas.take(capitalised).tolist()
    ]
    return casings


def _roots(contexts: Ids, shape: Ids | int = 0) -> Keys:
    numbers = (contexts.astype(np.int64) << 8 | shape).view(np.uint64)
    return mixed(numbers, np.full(len(numbers), 1 << 63, np.uint64))


class Guesser:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        parts = [stored.strings(arrays, name) for name in EDIT_PARTS]
        for name, part in zip(EDIT_PARTS, parts, strict=True):
            if not len(part) or len(part) != len(parts[0]) or part[0]:
                raise stored.damaged(name)
        self._edits = Edits(*parts)
        self._by_tag = SuffixTree(arrays, "tag", CANDIDATES, len(parts[0]))
        self._by_class = SuffixTree(arrays, "class", CANDIDATES, len(parts[0]))
        self._casing = SuffixTree(arrays, "casing", 1, len(CASINGS))
        self._known = KeyIndex(keys := stored.array(arrays, "known_keys", np.uint64))
        self._known_casings = stored.ids(arrays, "known_casings", len(CASINGS), len(keys))

    def guess(self, words: Strings, lower: Strings, tags: Ids, classes: Ids) -> Strings:
        by_tag = self._by_tag.find(_roots(tags), lower)
        by_class = self._by_class.find(_roots(classes), lower)
        edits, known = self._edits.choose(
            lower,
            np.hstack(
                (self._by_tag.labels.take(by_tag, 0), self._by_class.labels.take(by_class, 0))
            ),
            np.hstack(
                (self._by_tag.odds.take(by_tag, 0), self._by_class.odds.take(by_class, 0) >> 1)
            ),
            classes,
            self._known,
            KNOWN_BONUS,
        )
        shape = shapes(words, lower)
        nodes = self._casing.find(_roots(classes, shape), lower)
        # A corpus with no such words in capitals says what it can through its capitalised ones.
        unseen = np.flatnonzero((nodes < 0) & (shape > 1))
        nodes[unseen] = self._casing.find(_roots(classes[unseen], 1), lower.take(unseen))
        casings = self._casing.labels[nodes, 0]
        # A known lemma keeps its casing, unless that makes a name of a word in lower case.
        trusted = (known >= 0) & ((shape > 0) | (casings != LOWER))
        casings[trusted] = self._known_casings[known[trusted]]
        # Most capitals are in place already, which saves recasing those lemmas one by one.
        as_word = np.flatnonzero((casings == AS_WORD) | ((casings == TITLE) & (shape == 1)))
        casings[as_word] = AS_WORD
        lemmas = self._edits.make(edits, replaced(lower, as_word, words.take(as_word)))
        for casing, recase in ((TITLE, str.capitalize), (UPPER, str.upper)):
            if len(places := np.flatnonzero(casings == casing)):
                recased = Strings.of(map(recase, lemmas.take(places).tolist()))
                lemmas = replaced(lemmas, places, recased)
        return lemmas


def replaced(strings: Strings, places: Array, others: Strings) -> Strings:
    """`strings` with `others` in these places."""
    others = others.packed()
    result = Strings(strings.data + others.data, strings.starts.copy(), strings.ends.copy())
    result.starts[places] = others.starts + len(strings.data)
    result.ends[places] = others.ends + len(strings.data)
    return result
