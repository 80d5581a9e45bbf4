"""What the sample is, in plain words."""

import re
from html import escape

from ...engine.findings.finding import Finding, headline
from ...engine.registry import EVERYTHING
from .. import analyses, edits
from ..theme import theme
from ..widgets import STRETCH, Page, button, column, row
from ..workspace import Workspace
from .base import Group, Panel

_WAITING = "The answers appear here as they are found."
_OLDER = "Some answers are from an older version. Analyse everything renews them."


class FindingsPanel(Panel):
    name, title = "findings", "Findings"
    group = Group.FINDINGS
    guide = (
        "Each line is one answer, with how sure it is: sure, likely or unsure. Click its name to "
        "see the evidence. For an example, the known answer stands beside the estimate."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.everything = button(
            "Analyse everything",
            "Run every analysis that has no result from this version yet (Ctrl+R)",
            lambda: analyses.bring_up_to_date(workspace, EVERYTHING),
        )
        self.page = Page("Click a finding's name to see its evidence", self._follow)
        top = row(self.everything, STRETCH, self.guide_button)
        self.setLayout(column(top, self.guide_text, self.page, margin=4, spacing=3))
        workspace.result_changed.connect(self.invalidate)
        theme.changed.connect(self.invalidate)

    def refresh(self) -> None:
        study, results = self.workspace.study, self.workspace.results()
        current = [kind for kind, result in results.items() if not result.is_older]
        self.everything.setEnabled(study is not None and not set(EVERYTHING) <= set(current))
        if study is None:
            self.page.write("")
            return
        found = study.findings_from(results)
        parts = [f"<b>{_unbroken(headline(found))}</b>" if found else _WAITING]
        if any(results[finding.evidence].is_older for finding in found.values()):
            parts.append(f"<div style='color: {theme.colours.muted}'>{_OLDER}</div>")
        if not study.projective and getattr(results.get("dimension"), "cone", False):
            parts.append(
                "<div>The sample looks like a cone, so its rows may stand for lines. "
                "<a href='projective'>Try projective space.</a></div>"
            )
        rows = "".join(map(_lines, found.values()))
        table = f"<table width='100%' cellspacing='0' style='margin-top: 4px'>{rows}</table>"
        self.page.write("".join(parts) + table)

    def _follow(self, target: str) -> None:
        if target == "projective":
            edits.set_projective(self.workspace, True)
        else:
            self.workspace.reveal.emit(target)


def _unbroken(text: str) -> str:
    """As HTML in which a list of numbers stays on one line."""
    return re.sub(r"(?<=\d,) (?=\d\b[^ ]|\d$)", "&nbsp;", escape(text))


def _lines(finding: Finding) -> str:
    muted = f"style='color: {theme.colours.muted}'"
    known = (
        f" <span {muted}>(known:&nbsp;{_unbroken(finding.known)})</span>" if finding.known else ""
    )
    link = f"<a href='{finding.evidence}' style='text-decoration: none'>{finding.title}</a>"
    remark = f"<br><span {muted}>{escape(finding.remark)}</span>" if finding.remark else ""
    return (
        f"<tr><td style='white-space: nowrap; padding-right: 6px'>{link}</td>"
        f"<td>{escape(finding.answer)}{known}{remark}</td>"
        f"<td align='right' width='48' {muted}><nobr>{finding.sureness}</nobr></td></tr>"
    )
