"""The selected token: what its tag means, what else was proposed, and why each engine chose."""

import re
import textwrap
from collections.abc import Sequence

from tagtui.tui.cells import Span, bar, fit, percent, shown, width_of
from tagtui.tui.inspection import Finding
from tagtui.tui.widgets.lines import Lines

SOURCES = {
    "lexicon": "your lexicon",
    "backup": "the backup lexicon",
    "context": "your context text",
}
CONTEXT = 25


class Inspector(Lines, can_focus=True):
    _words: Sequence[str] = ()
    _findings: Sequence[tuple[str, Finding | None]] = ()
    _token = _column = 0

    def show(
        self,
        words: Sequence[str],
        token: int,
        findings: Sequence[tuple[str, Finding | None]],
        column: int,
    ) -> None:
        """`findings` has each tagger's label, and None while it is still thinking."""
        self._words, self._token, self._findings, self._column = words, token, findings, column
        self.redraw()

    def draw(self) -> list[list[Span]]:
        if not self._findings or self.width < 12:
            return []
        roomy = self.size.height >= 30
        gap: list[list[Span]] = [[]] * roomy
        label, finding = self._findings[self._column]
        lines = self._about(finding, roomy)
        if finding:
            lines += [*gap, *self._proposals(label, finding, 8 if roomy else 3)]
        lines += [*gap, [("Reasons", "heading")]]
        for label, other in (*self._findings[self._column :], *self._findings[: self._column]):
            differs = bool(finding and other and other.tag != finding.tag)
            verdict = " ≠"[differs] + shown(other.tag) if other else " …"
            lines.append([(f"{shown(label)} ", "strong"), (verdict, "differs" if differs else "")])
            for reason in other.reasons if other else ():
                lines += self._wrapped(re.sub(r"(?<=\w)\|(?=\w+=)", " ", reason), "muted", " ")
            lines += gap
        if roomy:
            lines += [[("Sentence", "heading")], *self._wrapped(self._sentence(), "")]
        return lines

    def _sentence(self) -> str:
        words, token = self._words, self._token
        before, after = words[max(token - CONTEXT, 0) : token], words[token + 1 :][:CONTEXT]
        return " ".join([*before, f"[{words[token]}]", *after])

    def _about(self, finding: Finding | None, roomy: bool) -> list[list[Span]]:
        word = self._words[self._token]
        size = min(width_of(word), self.width - 10)
        unknown = [("  ? unknown", "unknown")] * bool(finding and not finding.known)
        lines = [[(fit(word, size), "strong"), *unknown]]
        if finding:
            lines += self._wrapped(f"{finding.tag}: {finding.meaning}".removesuffix(": "), "")
            for name, value in finding.layers.items():
                if name == "lemma" or (roomy and value != "_"):
                    lines += self._wrapped(value.replace("|", " "), "", f"{name:6}")
        return lines

    def _proposals(self, label: str, finding: Finding, most: int) -> list[list[Span]]:
        candidates, width = finding.candidates[:most], min(self.width, 72)
        names = min(max(width_of(it.tag) for it in candidates), width - 18)
        title = fit(f"Proposals: {label}", width - 11)
        lines = [[(title, "heading"), (" here alone", "muted")]]
        for it in candidates:
            lines.append(
                [
                    (fit(it.tag, names) + " ", "strong" if it.tag == finding.tag else ""),
                    *bar(it.posterior, width - names - 12),
                    (f"{percent(it.posterior, 0):>4}%", ""),
                    (f"{percent(it.prior, 0):>5}%", "muted"),
                ]
            )
        source = SOURCES.get(finding.source, f"the {finding.source}")
        rest = len(finding.candidates) - most
        return lines + self._wrapped(f"from {source}" + f"; {rest} more" * (rest > 0), "muted")

    def _wrapped(self, text: str, role: str, label: str = "") -> list[list[Span]]:
        width = self.width - len(label)
        return [
            [(" " * len(label) if number else label, "muted"), (fit(line, width), role)]
            for number, line in enumerate(textwrap.wrap(shown(text), width))
        ]
