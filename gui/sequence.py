"""Runs commands of several steps one after another, without holding up the window."""

from collections import deque
from collections.abc import Callable, Generator
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

T = TypeVar("T")

#: A command is a generator on the GUI thread. To wait, it yields the condition that it waits for.
Steps = Generator[Callable[[], bool], None, T]

_POLL_MS = 10


class CommandSequence(QObject):
    """No command resumes under an open dialog or menu, whose answer is for what is on show."""

    def __init__(self) -> None:
        super().__init__()
        self._commands: deque[Steps[None]] = deque()
        #: What the first command waits for; None while it runs.
        self._condition: Callable[[], bool] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_POLL_MS)
        self._timer.timeout.connect(self._advance)

    @property
    def idle(self) -> bool:
        return not self._commands

    def run(self, command: Steps[None]) -> None:
        self._commands.append(command)
        if len(self._commands) == 1:
            self._advance()

    def call(self, action: Callable[[], object]) -> None:
        """A command of one step."""

        def command() -> Steps[None]:
            action()
            yield from ()

        self.run(command())

    def abandon(self) -> None:
        """Give up every command that is waiting."""
        while self._commands and not self._commands[-1].gi_running:  # type: ignore[attr-defined]
            self._commands.pop().close()
        self._condition = None
        self._timer.stop()

    def _advance(self) -> None:
        while self._commands:
            if self._condition and (_is_asking_user() or not self._condition()):
                self._timer.start()
                return
            self._condition = None
            try:
                self._condition = next(self._commands[0], None)
            except BaseException:
                self._commands.clear()
                raise
            if self._condition is None:
                self._commands.popleft()


def _is_asking_user() -> bool:
    return bool(QApplication.activeModalWidget() or QApplication.activePopupWidget())
