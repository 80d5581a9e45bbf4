"""The status bar: the sample's size, and the job under way."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from .projects import Projects
from .widgets import STRETCH, Line, boxed, label, row, tip, tool

_STEP_MS = 150
_MESSAGE_MS = 5000


class StatusBar(QStatusBar):
    def __init__(self, projects: Projects) -> None:
        super().__init__(sizeGripEnabled=False)
        self._projects = projects
        self._workspace = workspace = projects.workspace
        self.about = Line("muted")
        self.reread = tool(
            "Change…",
            "See the table, and read it in another way",
            lambda: projects.importer.reread(),
        )
        self.job = label()
        self.progress = tip(QProgressBar(textVisible=False), "How far this job has come")
        self.progress.setFixedSize(140, 12)
        self.cancel = tool(
            "Cancel", "Stop all work under way (Ctrl+.)", workspace.scheduler.cancel_all
        )
        self.addWidget(boxed(row(label(), (self.about, 100), self.reread, STRETCH)), 1)
        for widget in self.job, self.progress, self.cancel:
            self.addPermanentWidget(widget)
        self.setMinimumHeight(self.sizeHint().height())
        self._show_job()
        self._show_sample()
        # Each step of the bar repaints the window, and a job that ends at once should not flash.
        self._soon = QTimer(self, singleShot=True, interval=_STEP_MS)
        self._soon.timeout.connect(self._show_job)
        workspace.scheduler.changed.connect(self._show_job_soon)
        workspace.sample_changed.connect(self._show_sample)
        workspace.status.connect(lambda text: self.showMessage(text, _MESSAGE_MS))

    def _show_job_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _show_sample(self) -> None:
        sample = self._workspace.sample
        text = sample.description if sample else ""
        self.about.setText(text)
        self.about.setMaximumWidth(self.about.fontMetrics().horizontalAdvance(text) + 4)
        self.reread.setVisible(bool(sample and self._projects.importer.current_source()))

    def _show_job(self) -> None:
        scheduler = self._workspace.scheduler
        jobs = scheduler.visible
        for widget in self.job, self.progress, self.cancel:
            widget.setVisible(bool(jobs))
        if jobs:
            step = "compiling, the first time only" if scheduler.compiling else jobs[0].message
            waiting = f" ({len(jobs) - 1} more)" if len(jobs) > 1 else ""
            self.job.setText(": ".join(filter(None, (jobs[0].title, step))) + waiting)
            self.progress.setValue(round(100 * jobs[0].fraction))
