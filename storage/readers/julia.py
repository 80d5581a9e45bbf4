"""Julia's JLD and JLD2: HDF5 in which dictionaries and structs refer to their contents."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ...engine import work
from .arrays import Value, held, pick
from .datasets import arrays_below, children, is_complex, opened, plain_entry
from .options import ReadOptions
from .table import Table, text_array

_INTERNAL = ("_creator", "_refs", "_require", "_types")


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with opened(path) as file:
        follow = _Follower(file)
        variables: dict[str, Value] = {}
        for key, item in children(file):
            if key in _INTERNAL:
                continue
            if isinstance(item, h5py.Dataset):
                variables[key] = follow.dataset(item)
            else:
                variables |= {
                    f"{key}/{n}": v for n, v in arrays_below(item, follow.dataset).items()
                }
        # A file that holds one dictionary has its keys for names.
        if len(variables) == 1 and isinstance(only := next(iter(variables.values())), dict):
            [name] = variables
            if options.array.removeprefix(f"{name}.") == options.array:
                variables = only
        return pick(variables, options, limit)


class _Follower:
    def __init__(self, file: h5py.File) -> None:
        self._file = file
        self._known: dict[Any, Value] = {}

    def dataset(self, item: Any) -> Value:
        if not isinstance(item, h5py.Dataset):
            return None
        if item.id not in self._known:
            work.progress(0)
            self._known[item.id] = None  # An object may refer to itself.
            self._known[item.id] = self._contents(item)
        return self._known[item.id]

    def _contents(self, dataset: h5py.Dataset) -> Value:
        try:
            kind = dataset.dtype
        except TypeError:  # A type that numpy has no word for.
            return None
        if dataset.shape is None:
            return None
        if not dataset.shape:
            return self._value(dataset[()])
        if not kind.hasobject or is_complex(kind):
            return plain_entry(dataset)
        items = [self._value(item) for item in dataset[()].flat]
        pairs: list[Any] = [i for i in items if isinstance(i, dict) and [*i] == ["first", "second"]]
        if len(pairs) < len(items):
            return items
        return _named([pair["first"] for pair in pairs], [pair["second"] for pair in pairs])

    def _value(self, item: Any) -> Value:
        if isinstance(item, h5py.Reference):
            return self.dataset(self._file[item]) if item else None
        if isinstance(item, bytes | str):
            return str(text_array([item])[0])
        if not isinstance(item, np.void) or not item.dtype.names:
            return held(np.asarray(item))
        # JLD ends the name of each field with an underscore.
        fields: Any = {name.removesuffix("_"): self._value(item[name]) for name in item.dtype.names}
        match fields:
            case {"kvvec": pairs}:
                return pairs
            case {"keys": list(keys), "values": list(values)}:
                return _named(keys, values)
            case {"columns": list(columns), "colindex": {"names": list(names)}}:  # A DataFrame.
                return _named(names, columns)
        return fields


def _named(keys: list[Any], values: list[Value]) -> dict[str, Value]:
    def name(key: Any, place: int) -> str:
        if isinstance(key, str):
            return key
        return str(key.vector()[0] if getattr(key, "size", 0) == 1 else place)

    return {name(k, place): v for place, (k, v) in enumerate(zip(keys, values, strict=True), 1)}
