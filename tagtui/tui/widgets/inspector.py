"""The selected token: what its tag means, what else was proposed, and why each engine chose."""

import textwrap
from collections.abc import Sequence

from tagtui.tui.cells import Span, bar, fit, percent, shown, width_of
from tagtui.tui.inspection import Finding
from tagtui.tui.widgets.lines import Lines

SOURCES = {"model": "the model's lexicon", "guesser": "the guesser"}


class Inspector(Lines, can_focus=True):
    _word = ""
    _findings: Sequence[tuple[str, Finding | None]] = ()
    _column = 0

    def show(self, word: str, findings: Sequence[tuple[str, Finding | None]], column: int) -> None:
        """`findings` has each tagger's label, and None while it is still thinking."""
        self._word, self._findings, self._column = word, findings, column
        self.redraw()

    def draw(self) -> list[list[Span]]:
        if not self._findings or self.width < 12:
            return []
        roomy = self.size.height >= 30
        gap: list[list[Span]] = [[]] * roomy
        lines: list[list[Span]] = [[(fit(self._word, self.width), "strong")]]
        label, finding = self._findings[self._column]
        if finding:
            lines += self._wrapped(f"{finding.tag}  {finding.meaning}", "")
            for name, value in finding.layers.items():
                lines += self._wrapped(value.replace("|", " "), "", f"{name:6}")
            lines += [*gap, *self._proposals(label, finding, 12 if roomy else 4)]
        lines += [*gap, [("Reasons", "heading")]]
        for label, other in self._findings:
            differs = bool(finding and other and other.tag != finding.tag)
            verdict = " ≠"[differs] + shown(other.tag) if other else " …"
            lines.append([(f"{shown(label)} ", "strong"), (verdict, "differs" if differs else "")])
            for reason in other.reasons if other else ():
                lines += self._wrapped(reason, "muted", " ")
            lines += gap
        return lines

    def _proposals(self, label: str, finding: Finding, most: int) -> list[list[Span]]:
        candidates = finding.candidates[:most]
        names = min(max(width_of(it.tag) for it in candidates), self.width - 18)
        title = fit(f"Proposals: {label}", self.width - 11)
        lines = [[(title, "heading"), (" here alone", "muted")]]
        for it in candidates:
            lines.append(
                [
                    (fit(it.tag, names) + " ", "strong" if it.tag == finding.tag else ""),
                    *bar(it.posterior, self.width - names - 12),
                    (f"{percent(it.posterior, 0):>4}%", ""),
                    (f"{percent(it.prior, 0):>5}%", "muted"),
                ]
            )
        source = SOURCES.get(finding.source, finding.source)
        rest = len(finding.candidates) - most
        note = f"{f'and {rest} more, ' * (rest > 0)}from {source}"
        if finding.known:
            return lines + self._wrapped(note, "muted")
        return lines + self._wrapped(f"? unknown word: {note}", "unknown")

    def _wrapped(self, text: str, role: str, label: str = "") -> list[list[Span]]:
        width = self.width - len(label)
        return [
            [(" " * len(label) if number else label, "muted"), (fit(line, width), role)]
            for number, line in enumerate(textwrap.wrap(shown(text), width))
        ]
