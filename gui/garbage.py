"""Garbage collection on the GUI thread: on any other it could destroy a widget and deadlock."""

import gc
import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_INTERVAL_MS = 500


class GarbageCollector(QTimer):
    """Like pyqtgraph's class of this name, but it needs no import before the first frame."""

    def __init__(self, parent: QObject, is_idle: Callable[[], bool]) -> None:
        super().__init__(parent, interval=_INTERVAL_MS)
        self._is_idle = is_idle
        self._modules = 0
        gc.disable()
        self.timeout.connect(self._collect)
        self.start()

    def _collect(self) -> None:
        if len(sys.modules) != self._modules:
            # Objects made by imports are never freed, so later collections need not visit them.
            self._modules = len(sys.modules)
            gc.freeze()
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        due = [generation for generation, (count, limit) in enumerate(counts) if count > limit]
        if due:
            # A full collection is the longest, so it waits for a quiet moment.
            gc.collect(min(max(due), 2 if self._is_idle() else 1))
