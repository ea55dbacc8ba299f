"""Learning a brill model: its rules as text, and how far to trust the tags that they give."""

from itertools import islice

import numpy as np

from tagtui.corpora.arrays import Array
from tagtui.engines.brill import greedy
from tagtui.engines.brill.confidence import learn_confidence
from tagtui.engines.brill.examples import Examples, rule_file, scored, switch
from tagtui.engines.brill.rule_list import rule_arrays
from tagtui.engines.brill.templates import templates_for
from tagtui.engines.engine import Training
from tagtui.engines.rules.lexer import CASES


def learn(training: Training) -> dict[str, Array]:
    settings, examples = training.settings, Examples(training)
    lines = []
    if settings["start"] == "plain":
        start = _plain_start(examples)
        examples.tags = examples.run(start).tags
        lines += ["# Where unknown words start.", *start, ""]
    found = greedy.search(examples, templates_for(examples.views), settings["threshold"])
    errors, gained = np.count_nonzero(examples.tags != examples.gold), 0
    learned = []
    for rule, fixed, broke in islice(found, settings["rules"]):
        learned.append(scored(rule, fixed, broke))
        gained += fixed - broke
        training.progress(gained / errors)
    lines += ["# Each rule works on the tags that those above it leave.", *learned]
    tags = examples.run(learned).tags
    confidence = learn_confidence(examples.proposals, examples.rows, tags, examples.gold)
    training.progress(1)
    arrays = rule_arrays(rule_file(lines), training.tagset)
    return arrays | {"confidence": confidence}


def _plain_start(examples: Examples) -> list[str]:
    """Brill's start for unknown words: the commonest tag of those with the same kind of letters."""
    view, cases = examples.views["main"], examples.types.cases[examples.rows]
    rules = []
    for number, case in enumerate(CASES):
        gold = examples.gold[examples.unknown[examples.rows] & (cases == number)]
        if len(gold) and view.values.max() > 1:
            commonest = int(np.bincount(view.values[gold]).argmax())
            rules.append(switch("*", view.pattern(commonest), [f"0 unknown & {case}"]))
    return rules
