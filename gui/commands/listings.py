"""What the commands print: results, findings and projects, as lines for people or as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...engine import registry
from ...engine.errors import InputError
from ...engine.findings.finding import Finding, headline
from ...engine.findings.questions import QUESTIONS
from ...engine.prepare.preparation import Step
from ...engine.results import Interval, Number, Polynomials, Result, Text, brief
from ...storage.project import ResultEntry, SampleEntry


def result_lines(result: Result) -> list[str]:
    """The summary, and the fields that are short enough to read."""
    lines, long = [result.summary], []
    for name, field in result.fields.items():
        if not field.listed or field.value is None:
            continue
        if isinstance(field, Polynomials):
            equations = [f"  {polynomial} = 0" for polynomial in field.plain()]
            for place, row in enumerate(result.verdicts if result.kind == "check" else ()):
                equations[place] += f"    {row['verdict']}"
            lines += equations
        elif not isinstance(field, Number | Interval | Text):
            long.append(name)
        elif text := brief(field.value):
            lines.append(f"  {name}: {text}")
    if long:
        lines.append(f"  with --json or --output: {', '.join(long)}")
    return lines


def findings_lines(file: str, steps: Sequence[Step], findings: Mapping[str, Finding]) -> list[str]:
    lines = [f"  {'step':<8}{step.text}" for step in steps]
    lines += [f"  {finding.sureness:<8}{finding.text}" for finding in findings.values()]
    return [f"{file}: {headline(findings) or 'nothing can be said'}", *lines]


def findings_table(records: Sequence[Mapping[str, Any]]) -> Iterator[list[Any]]:
    """A heading, and then a row for each of the records that `analyse --json` prints."""
    parts = "", " low", " high", " sureness"
    yield ["file", *(key + part for key in QUESTIONS for part in parts), "error"]
    for record in records:
        row = [record["file"]]
        for key in QUESTIONS:
            finding = record.get("findings", {}).get(key, {})
            value = finding.get("value")
            if isinstance(value, list):
                value = " ".join(map(str, value)) or "none"
            row += [value, *(finding.get("interval") or (None, None)), finding.get("sureness")]
        yield [*row, record.get("error")]


def sample_record(sample: SampleEntry) -> dict[str, Any]:
    """A result that cannot be read has an `error` in place of its parameters and fields."""
    analyses = []
    for entry in sample.results:
        record: dict[str, Any] = {"kind": entry.kind, "name": entry.name}
        try:
            result = entry.result.get().plain()
            record |= {"parameters": result["parameters"], "result": result}
        except InputError as error:
            record["error"] = str(error)
        analyses.append(record)
    return {"name": sample.name, "points": sample.size, "analyses": analyses}


def sample_lines(sample: SampleEntry) -> list[str]:
    return [f"{sample.name}: {sample.size:,} points", *map(_entry_line, sample.results)]


def _entry_line(entry: ResultEntry) -> str:
    title = entry.name or registry.title(entry.kind)
    if entry.projective:
        title += " (projective)"
    try:
        result = entry.result.get()
    except InputError as error:
        return f"  {title}: {error}"
    age = f" [older: made by Variscope {result.version}]" if result.is_older else ""
    return f"  {title}: {result.summary}{age}"
