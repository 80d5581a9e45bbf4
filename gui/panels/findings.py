"""What the sample is, in plain words."""

import re
from html import escape

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QMenu

from ...engine.findings.finding import Finding, headline
from ...engine.findings.outdated import current_and_outdated
from ...engine.findings.questions import QUESTIONS
from ...engine.registry import EVERYTHING, title
from .. import analyses, edits, preparing
from ..theme import theme
from ..widgets import STRETCH, Page, as_tooltip, button, column, row, tool
from ..workspace import Workspace
from . import steps
from .base import Group, Panel

#: Enough for the scroll bar to go.
_SPARE_PIXELS = 4
#: In pixels: before a remark, and that with the page's frame and margins.
_INDENT, _REMARK_MARGINS = 10, 24
_UNFOLD = "unfold"
_WAITING = "The answers appear here as they are found."
_OLDER = "Some answers are from an older version. Analyse everything renews them."
_OUTDATED = "The grey answers were found under other steps. Analyse everything renews them."


class FindingsPanel(Panel):
    name, title = "findings", "Findings"
    group = Group.FINDINGS
    guide = (
        "Each line is one answer, with how sure it is: sure, likely or unsure. Click its name to "
        "see the evidence, and “more” for all of its remark, which says what would help. For an "
        "example, the known answer stands beside the estimate. Above them stand any steps that "
        "prepared the data, each with its reason."
    )
    #: The steps and findings need this many pixels more than the panel has.
    room_wanted = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.everything = button(
            "Analyse everything",
            "Run every analysis that has no result from this version and these steps (Ctrl+R)",
            lambda: analyses.bring_up_to_date(workspace, EVERYTHING),
        )
        self.page = Page("Click a finding's name to see its evidence", self._follow)
        self._last_height, self._pending = 0, ""
        #: The questions whose remarks are shown whole.
        self._unfolded: set[str] = set()
        # A scroll bar comes a moment after the text, and narrows it.
        self._measure_later = QTimer(self, singleShot=True, interval=20)
        self._measure_later.timeout.connect(self._ask_for_room)
        self.add_menu = QMenu(self, toolTipsVisible=True)
        self.add_menu.aboutToShow.connect(lambda: steps.fill_add_menu(self.add_menu, workspace))
        self.add_step = tool("Add step", "Prepare the data before they are analysed", self.add_menu)
        self.as_given = tool(
            "As given",
            "Show and analyse the data with no step applied",
            lambda: preparing.show_as_given(workspace, self.as_given.isChecked()),
            checkable=True,
        )
        tools = self.as_given, self.add_step, self.guide_button
        top = row(self.everything, STRETCH, *tools, spacing=1)
        self.setLayout(column(top, self.guide_text, self.page, margin=4, spacing=3))
        workspace.result_changed.connect(self.invalidate)
        workspace.scheduler.changed.connect(self._show_tools)
        workspace.scheduler.changed.connect(self._note_pending)
        workspace.sample_changed.connect(self._forget_sample)
        theme.changed.connect(self.invalidate)

    def refresh(self) -> None:
        workspace = self.workspace
        study, results = workspace.study, workspace.results()
        current = [kind for kind, result in results.items() if not workspace.needs_renewing(result)]
        coming = [kind for kind in EVERYTHING if analyses.is_running(workspace, kind)]
        self.everything.setEnabled(study is not None and bool({*EVERYTHING} - {*current, *coming}))
        self._show_tools()
        if study is None or workspace.preparation is None:
            self.page.write(_WAITING if study else "")
            return
        found, outdated = current_and_outdated(study, workspace.preparation, results)
        every = found | outdated
        if every:
            ink = "" if found else theme.grey
            parts = [f"<div {ink}><b>{_unbroken(headline(found or outdated))}</b></div>"]
        elif first_look := workspace.result("local"):
            parts = [f"<div {theme.grey}><b>{escape(first_look.summary)}</b></div>", _WAITING]
        else:
            parts = [_WAITING]
        is_renewing = all(analyses.is_running(workspace, QUESTIONS[k].evidence) for k in outdated)
        if outdated and not is_renewing:
            parts.append(f"<div {theme.grey}>{_OUTDATED}</div>")
        elif any(results[QUESTIONS[key].evidence].is_older for key in every):
            parts.append(f"<div {theme.grey}>{_OLDER}</div>")
        if not study.projective and getattr(results.get("dimension"), "cone", False):
            parts.append(
                "<div>The sample looks like a cone, so its rows may stand for lines. "
                "<a href='projective'>Try projective space.</a></div>"
            )
        advance = self.fontMetrics().horizontalAdvance
        titles = max(advance(f"{question.title}  ") for question in QUESTIONS.values())
        widths = titles, advance("  outdated" if outdated else "  unsure")
        rows = "".join(
            _line(every[key], key in outdated, widths) + self._remark(key, every[key].remark)
            for key in QUESTIONS
            if key in every
        )
        table = f"<table width='100%' cellspacing='0' style='margin-top: 4px'>{rows}</table>"
        above = steps.steps_markup(workspace)
        if self._pending and every:
            table += f"<div {theme.grey}>Still to come: {escape(self._pending)}.</div>"
        self.page.write(above + "".join(parts) + table)
        if above:
            self._measure_later.start()

    def _remark(self, key: str, remark: str) -> str:
        """A row under the finding. A long one keeps to one line until it is unfolded."""
        if not remark:
            return ""
        metrics = QFontMetrics(steps.small_font())
        room = (
            self.page.width() - self.page.verticalScrollBar().sizeHint().width() - _REMARK_MARGINS
        )
        link = ""
        if metrics.horizontalAdvance(remark) > room:
            word = "less" if key in self._unfolded else "more"
            about = f"href='{_UNFOLD}:{key}' title='{as_tooltip(remark)}'"
            link = f" <a {about} style='text-decoration: none'>{word}</a>"
            if key not in self._unfolded:
                cut = metrics.elidedText(
                    remark, Qt.TextElideMode.ElideRight, room - metrics.horizontalAdvance(" more")
                )
                remark = cut.rpartition(" ")[0].rstrip(".,;:") + "…"
        words = steps.smaller(f"<span {theme.grey}>{escape(remark)}</span>{link}")
        return f"<tr><td colspan='3' style='padding: 0 0 2px {_INDENT}px'>{words}</td></tr>"

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.invalidate()

    def _note_pending(self) -> None:
        running = (kind for kind in EVERYTHING if analyses.is_running(self.workspace, kind))
        pending = ", ".join(title(kind).lower() for kind in running)
        if pending != self._pending:
            self._pending = pending
            self.invalidate()

    def _forget_sample(self) -> None:
        self._last_height, self._unfolded = 0, set()
        self._measure_later.stop()

    def _ask_for_room(self) -> None:
        """Only text that has grown asks, so that the user can still make the panel smaller."""
        height = round(self.page.document().size().height())
        if height > max(self._last_height, self.page.viewport().height()):
            self.room_wanted.emit(height - self.page.viewport().height() + _SPARE_PIXELS)
        self._last_height = height

    def _show_tools(self) -> None:
        workspace, study = self.workspace, self.workspace.study
        preparation, is_changing = workspace.preparation, preparing.is_changing(workspace)
        is_as_given = study is not None and study.recipe is False and not workspace.refusal
        has_steps = preparation is not None and bool(preparation.listed)
        self.as_given.setVisible(is_as_given or has_steps)
        self.as_given.setEnabled(not is_changing)
        if not is_changing:
            self.as_given.setChecked(is_as_given)
        has_coordinates = study is not None and not study.given_cloud.is_distance_matrix
        self.add_step.setEnabled(has_coordinates and not (is_as_given or is_changing))

    def _follow(self, target: str) -> None:
        action, _, step = target.partition(":")
        if action == _UNFOLD:
            self._unfolded ^= {step}
            self.invalidate()
        elif step:
            # A second change would build on a recipe that the first is about to replace.
            if not preparing.is_changing(self.workspace):
                steps.ACTIONS[action](self.workspace, step)
        elif target == "projective":
            edits.set_projective(self.workspace, True)
        else:
            self.workspace.reveal.emit(target)


def _unbroken(text: str) -> str:
    """As HTML in which a list of numbers stays on one line."""
    return re.sub(r"(?<=\d,) (?=\d\b[^ ]|\d$)", "&nbsp;", escape(text))


def _line(finding: Finding, is_outdated: bool, widths: tuple[int, int]) -> str:
    """`widths` are those of the outer columns, which a remark below would otherwise stretch."""
    known = (
        f" <span {theme.grey}>(known:&nbsp;{_unbroken(finding.known)})</span>"
        if finding.known
        else ""
    )
    link = f"<a href='{finding.evidence}' style='text-decoration: none'>{finding.title}</a>"
    ink, sureness = (theme.grey, "outdated") if is_outdated else ("", finding.sureness)
    return (
        f"<tr><td width='{widths[0]}' style='white-space: nowrap'>{link}</td>"
        f"<td {ink}>{escape(finding.answer)}{known}</td>"
        f"<td align='right' width='{widths[1]}' {theme.grey}><nobr>{sureness}</nobr></td></tr>"
    )
