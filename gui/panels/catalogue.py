"""Every panel in this folder. A new one is found by being here."""

import pkgutil
from functools import cache
from importlib import import_module

from ...engine import registry
from ...engine.results import Result
from .analysis import AnalysisPanel
from .base import Panel


@cache
def panel_types() -> dict[str, type[Panel]]:
    """By name, in the order of their tabs."""
    package = import_module(__package__)
    modules = (
        import_module(f".{m.name}", __package__) for m in pkgutil.iter_modules(package.__path__)
    )
    found = {
        member.name: member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Panel) and member.name
    }
    return dict(sorted(found.items(), key=lambda item: (item[1].group, item[1].position)))


def presenter(result: Result) -> type[AnalysisPanel]:
    """The panel that knows this result's fields, or else the one that goes by their types."""
    panel = panel_types().get(result.kind, AnalysisPanel)
    knows_it = registry.is_built_in(result.kind, result.method)
    return panel if knows_it and issubclass(panel, AnalysisPanel) else AnalysisPanel
