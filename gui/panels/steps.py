"""The steps of preparation, as they stand above the findings, and the menu that adds one."""

from functools import partial
from html import escape

from PySide6.QtGui import QFont, QFontInfo
from PySide6.QtWidgets import QApplication, QMenu

from ...engine.parameters import declared
from ...engine.prepare.preparation import STEP_NAMES, Step, step_type
from .. import preparing
from ..theme import theme
from ..widgets import as_tooltip
from ..workspace import Workspace

#: What a link such as "off:scales" does with its step.
ACTIONS = {"on": preparing.turn_on, "off": preparing.turn_off, "change": preparing.ask_parameters}


def steps_markup(workspace: Workspace) -> str:
    """Empty for a sample that gets no step."""
    study, preparation, colours = workspace.study, workspace.preparation, theme.colours
    if study is None or preparation is None:
        return ""
    rows = {
        name: _row(_muted(f"<s>{step_type(name).title}</s>"), name, {"on": "turn on"})
        for name, choice in preparing.choices(workspace).items()
        if choice is False
    }
    for step in preparation.listed:
        rows[step.name] = _step_rows(step)
    lines = [rows[name] for name in STEP_NAMES if name in rows]
    if workspace.refusal:
        words = f"{escape(workspace.refusal)} The data are drawn as given."
        lines = [_row(f"<span style='color: {colours.error}'>{words}</span>", "", {})]
    elif study.recipe is False:
        lines = [_row("The data are analysed as given, with no step.", "", {})]
    if not lines:
        return ""
    style = f"background: {colours.window}; margin-bottom: 5px"
    return f"<table width='100%' cellspacing='0' style='{style}'>{''.join(lines)}</table>"


def _step_rows(step: Step) -> str:
    links = {"change": "change"} if declared(step_type(step.name).parameters) else {}
    action = escape(step.action)
    if step.doubtful:
        mark = "In doubt" if step.taken else "In doubt, not applied"
        action = f"<span style='color: {theme.colours.highlight}'>{mark}:</span> {action}"
        links = {**links, "on": "keep"} if step.taken else {"on": "apply"}
    links["off"] = "turn&nbsp;off" if step.taken else "dismiss"
    return _row(f"{action}<br>{_muted(smaller(escape(step.reason)))}", step.name, links)


def _row(markup: str, name: str, links: dict[str, str]) -> str:
    anchors = "&nbsp;·&nbsp;".join(
        f"<a href='{action}:{name}' style='text-decoration: none'>{words}</a>"
        for action, words in links.items()
    )
    return f"<tr><td style='padding: 2px 4px'>{markup}&nbsp; {smaller(anchors)}</td></tr>"


def small_font() -> QFont:
    """Qt's own <small> is too small to read."""
    font = QFont(QApplication.font())
    font.setPixelSize(QFontInfo(font).pixelSize() - 1)
    return font


def smaller(markup: str) -> str:
    return f"<span style='font-size: {small_font().pixelSize()}px'>{markup}</span>"


def _muted(markup: str) -> str:
    return f"<span {theme.grey}>{markup}</span>"


def fill_add_menu(menu: QMenu, workspace: Workspace) -> None:
    menu.clear()
    taken = [step.name for step in workspace.preparation.steps] if workspace.preparation else []
    for name in STEP_NAMES:
        action = menu.addAction(step_type(name).title, partial(preparing.turn_on, workspace, name))
        action.setToolTip(as_tooltip(preparing.step_help(name)))
        action.setEnabled(name not in taken)
    menu.addSeparator()
    reset = menu.addAction("Back to the automatic steps", partial(preparing.reset, workspace))
    reset.setEnabled(workspace.entry is not None and workspace.entry.recipe is not True)
