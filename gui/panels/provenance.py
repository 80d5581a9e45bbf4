"""Sentences on what a result rests on."""

from ...engine import registry
from ...engine.findings.outdated import AS_GIVEN, other_steps
from ...engine.results import Result
from .. import analyses
from ..workspace import Workspace


def lengths_in(result: Result) -> str:
    """A sentence on the unit of its lengths, unless that is the data's own."""
    return f"Lengths are in {result.unit}." if result.unit else ""


def equations_behind(workspace: Workspace, result: Result) -> str:
    """A sentence on the equations that a result rests on, if any."""
    used = getattr(result, "equations_used", None)
    sentence = f"From {used}." if used else ""
    if analyses.rests_on_other_equations(workspace, result):
        return f"{sentence} Other equations are on show now; Settings ▸ Apply uses those.".lstrip()
    return sentence


def standing(workspace: Workspace, result: Result) -> str:
    """Why it may not answer for the sample as that is prepared now, if there is a reason."""
    if not registry.is_installed(result.kind, result.method):
        return "Made by a plug-in or a version that is not installed. It stays in the project."
    reasons = [f"From the older version {result.version}."] if result.is_older else []
    if workspace.is_outdated(result):
        reasons.append(other_steps(result))
    if reasons:
        return " ".join([*reasons, "Run renews it."])
    is_prepared = workspace.preparation is not None and bool(workspace.preparation.steps)
    return AS_GIVEN if is_prepared and not result.steps else ""
