"""A project in memory.

Everything here is immutable: a change makes a new `Project` that shares the large parts. So a
snapshot can be saved on another thread while the user works on.
"""

import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np

from ..engine import registry
from ..engine.cloud import Cloud
from ..engine.errors import InputError
from ..engine.results import Result

T = TypeVar("T")

#: The bits of a sample's `marks`.
SELECTED, HIDDEN = 1, 2


def new_id() -> str:
    return uuid.uuid4().hex


class Payload(Generic[T]):
    """A large value that never changes, and that may still be on disk. Its `id` names it there."""

    def __init__(self, load: Callable[[], T], id: str | None = None) -> None:
        self.id = id or new_id()
        self._load: Callable[[], T] | None = load
        self._lock = threading.Lock()

    @classmethod
    def of(cls, value: T) -> "Payload[T]":
        payload = cls(lambda: value)
        payload.get()
        return payload

    @property
    def loaded(self) -> bool:
        return self._load is None

    def get(self) -> T:
        """The value, read on first use. Any thread may call this."""
        with self._lock:
            if self._load is not None:
                self._value = self._load()
                self._load = None
            return self._value


@dataclass(frozen=True)
class ResultEntry:
    """A panel's latest result for one space or, with a `name`, a result that the user has kept."""

    kind: str
    projective: bool
    result: Payload[Result]
    name: str | None = None
    id: str = field(default_factory=new_id)

    @classmethod
    def of(cls, result: Result, name: str | None = None) -> Self:
        return cls(result.kind, result.projective, Payload.of(result), name)


@dataclass(frozen=True)
class SampleEntry:
    """A sample. One made from another has the `parent`'s id and its own `rows` in that parent.

    `view` is the window's state for this sample, as JSON. `marks` has one uint8 for each row:
    bit 0 is set if it is selected, and bit 1 if it is hidden.
    """

    name: str
    size: int
    cloud: Payload[Cloud]
    projective: bool = False
    parent: str | None = None
    rows: Payload[np.ndarray] | None = None
    results: tuple[ResultEntry, ...] = ()
    view: dict[str, Any] = field(default_factory=dict)
    marks: Payload[np.ndarray] | None = None
    id: str = field(default_factory=new_id)

    @classmethod
    def of(cls, cloud: Cloud, **details: Any) -> Self:
        return cls(cloud.name, len(cloud), Payload.of(cloud), **details)

    @property
    def recipe(self) -> Any:
        """The user's choices about its preparation."""
        return self.view.get("prepare", True)

    @property
    def kinds(self) -> list[str]:
        """Of its results, whether or not they are installed."""
        return registry.in_order(entry.kind for entry in self.results)

    def latest(self, kind: str) -> ResultEntry | None:
        wanted = kind, self.projective, None
        return next((e for e in self.results if (e.kind, e.projective, e.name) == wanted), None)

    def with_result(self, entry: ResultEntry) -> Self:
        """Add an entry, in place of one with its id and, unless it is kept, of the latest."""

        def is_replaced(old: ResultEntry) -> bool:
            same_panel = (old.kind, old.projective) == (entry.kind, entry.projective)
            return old.id == entry.id or (same_panel and old.name is None and entry.name is None)

        return replace(self, results=(*(e for e in self.results if not is_replaced(e)), entry))

    def shown(self, kind: str) -> ResultEntry | None:
        """The result that the user last chose, or else the latest, or else the last one kept."""
        fitting = [e for e in self.results if (e.kind, e.projective) == (kind, self.projective)]
        chosen = [e for e in fitting if e.id == self.view.get("shown", {}).get(kind)]
        return next(filter(None, (*chosen, self.latest(kind), *reversed(fitting))), None)

    def shown_results(self) -> tuple[dict[str, Result], dict[str, str]]:
        """Load the result on show of each kind. For one that cannot be read, give the reason."""
        results, reasons = {}, {}
        for kind in self.kinds:
            try:
                if shown := self.shown(kind):
                    results[kind] = shown.result.get()
            except InputError as error:
                reasons[kind] = str(error)
        return results, reasons

    def damage(self) -> list[str]:
        """Load every part of the sample, and give the reason for each that cannot be read."""
        reasons = []
        for payload in self.payloads():
            try:
                payload.get()
            except InputError as error:
                reasons.append(str(error))
        return reasons

    def payloads(self) -> list[Payload[Any]]:
        parts = self.cloud, self.rows, self.marks, *(entry.result for entry in self.results)
        return [part for part in parts if part]

    def showing(self, entry: ResultEntry) -> Self:
        """With this result added if it is new, and on show in its panel."""
        shown = self.view.get("shown", {}) | {entry.kind: entry.id}
        added = self if entry in self.results else self.with_result(entry)
        return replace(added, view=self.view | {"shown": shown})

    def without_result(self, id: str) -> Self:
        return replace(self, results=tuple(e for e in self.results if e.id != id))


@dataclass(frozen=True)
class Project:
    """`current` is the id of the sample on show."""

    samples: tuple[SampleEntry, ...] = ()
    current: str | None = None

    def sample(self, id: str | None) -> SampleEntry | None:
        return next((sample for sample in self.samples if sample.id == id), None)

    def with_sample(self, entry: SampleEntry, position: int | None = None) -> Self:
        """Replace the sample that has this id, or add it at `position`, by default the end."""
        if self.sample(entry.id):
            samples = [entry if old.id == entry.id else old for old in self.samples]
        else:
            samples = list(self.samples)
            samples.insert(len(samples) if position is None else position, entry)
        return replace(self, samples=tuple(samples))

    def without_sample(self, id: str) -> Self:
        samples = tuple(sample for sample in self.samples if sample.id != id)
        fallback = samples[-1].id if samples else None
        return replace(
            self, samples=samples, current=fallback if self.current == id else self.current
        )
