"""Choosing the gold tags of a corpus."""

from collections.abc import Mapping, Sequence

import numpy as np

from tagtui.corpora.block import Block
from tagtui.corpora.strings import Column, Strings
from tagtui.engines.tagger import Tagging
from tagtui.engines.tagset import TAG_LAYERS
from tagtui.errors import InputError, UsageError


def parse_layers(text: str | None, allowed: Sequence[str] = TAG_LAYERS) -> tuple[str, ...]:
    """Read `--layer`, such as `xpos+feats`."""
    layers = tuple(text.lower().split("+")) if text else ()
    if not set(layers) <= set(allowed):
        raise UsageError(f"--layer {text}: give one or more of {', '.join(allowed)}, joined by +.")
    return layers


def choose_layers(corpus: Block, layers: Sequence[str] = ()) -> dict[str, Column]:
    """These layers of the corpus, or else all its tag layers."""
    layers = layers or [layer for layer in TAG_LAYERS if layer in corpus.given] or ["xpos"]
    for layer in layers:
        if layer not in corpus.given:
            raise InputError(
                f"the corpus has no {layer}; it has {', '.join(corpus.given) or 'only words'}. "
                "Choose the gold with --layer, or name the columns with --in-columns."
            )
    return {layer: corpus.given[layer] for layer in layers}


def completed(gold: Mapping[str, Column], base: Tagging) -> dict[str, Column]:
    """The gold in every layer of a base model, which fills in those that the corpus lacks.

    A token gets the likeliest joint tag that agrees with its gold; failing that, the commonest.
    """
    tagset = base.tagset
    shared = [layer for layer in tagset.layers if layer in gold]
    if not shared:
        raise InputError(
            f"--base: {base.model.name} predicts {', '.join(tagset.layers)}, but the corpus has "
            f"{', '.join(gold)}. Give a corpus in the model's own tags."
        )
    result = {layer: gold[layer] for layer in shared}
    if len(shared) == len(tagset.layers):
        return result
    known = list(zip(*(tagset.values(layer) for layer in shared), strict=True))
    commonest = {known[tag]: tag for tag in np.argsort(base.model.lexicon.tag_totals)}
    found, tags = base.posteriors, []
    for token, wanted in enumerate(zip(*(gold[layer].tolist() for layer in shared), strict=True)):
        entries = range(found.bounds[token], found.bounds[token + 1])
        agreeing = [entry for entry in entries if known[found.tags[entry]] == wanted]
        if agreeing:
            tags.append(found.tags[max(agreeing, key=lambda entry: found.probabilities[entry])])
        else:
            tags.append(commonest.get(wanted, base.tags[token]))
    for layer in set(tagset.layers) - set(shared):
        result[layer] = Strings.of(tagset.values(layer)).take(np.array(tags))
    return result
