"""How a detail names the barcode that it is about."""

from collections.abc import Mapping
from typing import Any

from ..parameters import Parameter, declare


class Settings(Parameter):
    """The `requested` parameters of another result."""

    def convert(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise TypeError(value)
        return dict(value)

    def expects(self) -> str:
        return "a dictionary of parameters"


def declare_barcode() -> Any:
    return declare(Settings(None, "The parameters that the barcode was asked for with."))
