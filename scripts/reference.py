"""Writes docs/reference.md from the declarations: python scripts/reference.py"""

import inspect
from functools import partial
from pathlib import Path

from variscope.engine import examples, registry
from variscope.engine.analysis import find_analysis
from variscope.engine.parameters import as_text, declared
from variscope.engine.prepare.preparation import STEP_NAMES, step_type
from variscope.storage.readers import ReadOptions

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
INTRODUCTION = """# Reference

Every analysis and parameter. `scripts/reference.py` writes this page from their declarations.
A parameter `max_degree` is the flag `--max-degree`. Every analysis also takes `projective`, and
each automatic one `prepare`.
"""


def table(parameters):
    rows = [
        f"| `{name}` | {as_text(p, p.default)} | {p.allowed()} | {p.help} |"
        for name, p in declared(parameters).items()
    ]
    head = ["| Parameter | Default | Takes | Meaning |", "|---|---|---|---|"]
    return "\n".join(head + rows) if rows else "It has no parameters."


def sections():
    for name, kind in registry.KINDS.items():
        if not (kind.function and registry.is_built_in(name, next(iter(kind.methods)))):
            continue
        yield f"## {kind.title}"
        yield f"`variscope.{kind.function}(points, …)`, or `variscope {name} FILE`."
        for method in filter(partial(registry.is_built_in, name), kind.methods):
            analysis = find_analysis(name, method)
            if method:
                yield f'### `method="{method}"`'
            yield inspect.getdoc(analysis.function)
            if analysis.needs_coordinates:
                yield "It needs coordinates, not a distance matrix."
            yield table(analysis.parameters)
    yield "## Steps of preparation"
    yield "In the order in which they apply. See [Preparation](preparation.md)."
    for name in STEP_NAMES:
        step = step_type(name)
        yield f"### `{name}`"
        yield inspect.getdoc(step.transform)
        if step.evidence is None:
            yield "It is only ever added by hand."
        yield table(step.parameters)
    yield "## Reading a file\n\n`variscope.read(path, …)`, and every command that takes a FILE."
    yield table(ReadOptions)
    yield "## Examples\n\n`variscope.example(name, …)`, or `variscope example NAME --output FILE`."
    yield table(examples.Parameters)


def reference():
    return "\n".join([INTRODUCTION, "\n\n".join(sections()), ""])


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
