"""Adding samples to one project, from files, pasted text, examples and equations."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..engine import examples
from ..engine.cloud import Cloud
from ..engine.errors import Cancelled
from ..engine.registry import KINDS
from ..engine.results import Result
from ..storage.project import ResultEntry
from . import edits
from .import_dialog import MOST_CHOICES, ImportDialog, Source
from .jobs import Lane, explain
from .sampling import SamplingDialog
from .workspace import Workspace


class Importer:
    """For the project that the workspace has just started, and never for a later one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._jobs = workspace, workspace.project_jobs
        #: By the sample's id. Pasted text is recorded nowhere else.
        self._sources: dict[str | None, Source] = {}

    def add_example(self, name: str, **parameters: Any) -> None:
        projective = examples.EXAMPLES[name].projective
        self._jobs.start(
            "Generating",
            lambda: edits.checked(examples.generate(name, **parameters), projective),
            lambda cloud: edits.add_sample(self._workspace, cloud, projective=projective),
            lane=Lane.READING,
        )

    def add_cloud(self, cloud: Cloud, projective: bool, recipe: Any, results: list[Result]) -> None:
        """A sample from a script. The last result of each kind is the one on show."""
        latest = {result.kind: result for result in results if KINDS[result.kind].function}
        edits.add_sample(
            self._workspace,
            cloud,
            projective=projective,
            view={} if recipe is True else {"prepare": recipe},
            results=tuple(map(ResultEntry.of, latest.values())),
        )

    def ask_equations(self) -> None:
        # Held, since it has no parent to keep it while no window is active.
        self.sampling_dialog = SamplingDialog(self._workspace)
        self.sampling_dialog.open()

    def read(
        self, source: Source, options: dict[str, Any], replacing: str | None = None, name: str = ""
    ) -> None:
        """Add a sample, in place of the sample `replacing` unless that has kept results."""
        workspace = self._workspace
        preview = partial(self._preview, source, options, replacing)
        earlier = workspace.project.sample(replacing)

        def read() -> Cloud | None:
            cloud = edits.checked(source.read(options))
            cloud = replace(cloud, name=name) if name else cloud
            return None if earlier and _is_same(earlier.cloud.get(), cloud) else cloud

        def done(cloud: Cloud | None) -> None:
            if cloud is None:
                return
            if cloud.reading.get("suggest_transpose"):
                preview()
                return
            old = workspace.project.sample(replacing)
            workspace.undo.beginMacro("add sample")
            if old and not any(result.name for result in old.results):
                edits.delete_sample(workspace, old)
            edits.add_sample(workspace, cloud)
            workspace.undo.endMacro()
            workspace.tell("")
            self._sources[workspace.project.current] = source

        def failed(error: Exception) -> None:
            if isinstance(error, Cancelled):
                return
            choices = [
                (title, partial(self.read, source, options | more, replacing, name))
                for title, more in getattr(error, "choices", ())[:MOST_CHOICES]
            ]
            arrays = [more for _, more in getattr(error, "choices", ()) if "array" in more]
            if len(arrays) > 1 and replacing is None:
                choices.append(("Use each", partial(self._read_each, source, options, arrays)))
            words = getattr(error, "problem", None) or explain(error)
            workspace.tell(words, [*choices, ("Preview…", preview)])

        self._jobs.start("Reading", read, done, failed, lane=Lane.READING)

    def _read_each(self, source: Source, options: dict[str, Any], arrays: list[dict]) -> None:
        """A sample for each array or sheet, such as the layers of a network."""
        for array in arrays:
            self.read(source, options | array, name=array["array"])

    def current_source(self) -> Source | None:
        """Where the sample on show was read from."""
        sample = self._workspace.sample
        path = sample.cloud.reading.get("path") if sample else None
        return Source(Path(path)) if path else self._sources.get(self._workspace.project.current)

    def reread(self) -> None:
        """Offer to read the source of the sample on show again, perhaps in another way."""
        if (source := self.current_source()) and (sample := self._workspace.sample):
            self._preview(source, sample.cloud.reading["options"], self._workspace.project.current)

    def _preview(self, source: Source, options: dict[str, Any], replacing: str | None) -> None:
        dialog = ImportDialog(self._workspace, source, options)
        # With `transpose` settled, the reader does not suggest it again.
        dialog.accepted.connect(
            lambda: self.read(source, {"transpose": False} | dialog.options, replacing)
        )
        dialog.open()


def _is_same(old: Cloud, new: Cloud) -> bool:
    """Whether the two hold the same values under the same names."""
    roles = [(cloud.columns, list(cloud.labels), cloud.is_distance_matrix) for cloud in (old, new)]
    values = [(cloud.points, *cloud.labels.values()) for cloud in (old, new)]
    return roles[0] == roles[1] and all(map(_is_same_array, *values))


def _is_same_array(old: np.ndarray, new: np.ndarray) -> bool:
    return np.array_equal(old, new, equal_nan=old.dtype.kind == new.dtype.kind == "f")
