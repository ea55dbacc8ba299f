"""Rules learned from a corpus."""

from tagtui.corpora.block import Block
from tagtui.corpora.tokenizer.rules import Rules


def learn(rules: Rules, corpus: Block) -> Rules:
    """The rules as given: learning from the corpus is not written yet."""
    return rules
