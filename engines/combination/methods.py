"""The methods of combining, by name."""

from tagtui.engines.combination import voting
from tagtui.engines.combination.ballot import Method
from tagtui.engines.combination.stack import Stack

# Of methods that do equally well, `auto` keeps the first.
METHODS: dict[str, type[Method]] = {
    "vote": voting.Vote,
    "weighted": voting.Weighted,
    "maxavg": voting.MaxAvg,
    "maxmax": voting.MaxMax,
    "owa": voting.Owa,
    "predefined": voting.Predefined,
    "tagpair": voting.TagPair,
    "stack": Stack,
}
