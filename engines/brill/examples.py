"""The training corpus as the rules meet it, and the rules found so far."""

from collections.abc import Iterable, Sequence

from tagtui.corpora.arrays import Ids
from tagtui.engines.brill.pruning import pruned
from tagtui.engines.brill.views import tag_views, word_views
from tagtui.engines.engine import Training
from tagtui.engines.held_out import HeldOut
from tagtui.engines.proposals import Source
from tagtui.engines.rules.matcher import Matcher, Outcome
from tagtui.engines.rules.parser import parse
from tagtui.engines.rules.rule_file import RuleFile
from tagtui.engines.rules.tag_names import TagNames


class Examples:
    """Each token is left out of the lexicon, which does the job of Brill's patch corpus."""

    def __init__(self, training: Training) -> None:
        held_out = HeldOut.of(training)
        self.names = TagNames(training.tagset)
        self.types, self.rows = held_out.types, held_out.cases[0]
        self.proposals = pruned(held_out.proposals, training.settings["floor"])
        self.gold, self.windows = training.tags, training.windows
        self.unknown = self.proposals.sources == Source.GUESSER
        self.tags: Ids = self.proposals.tags[self.proposals.bounds[self.rows]]
        self.views = tag_views(self.names, self.tags, self.gold)
        self.views |= word_views(self.types, self.unknown)

    def matcher(self, rules: Iterable[str]) -> Matcher:
        return Matcher.of(parse(rule_file(rules), self.names), self.names.tagset)

    def run(self, rules: Iterable[str], log: bool = False, dry: bool = False) -> Outcome:
        """What these rules would make of the current tags."""
        matcher = self.matcher(rules)
        described = matcher.describe(self.types, self.proposals)
        return matcher.run(
            described, self.proposals, self.rows, self.windows, self.tags, log=log, dry=dry
        )


def rule_file(lines: Iterable[str]) -> RuleFile:
    return RuleFile("learned rules", "\n".join(lines) + "\n")


def switch(old: str, new: str, conditions: Sequence[str]) -> str:
    return f"switch {old} to {new}" + " if " * bool(conditions) + " and ".join(conditions)


def scored(rule: str, fixed: int, broke: int) -> str:
    return f"{rule}  # fixed {fixed}, broke {broke}"
