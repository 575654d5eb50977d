"""A review's output formats: text, JSON lines, GitHub's annotations and SARIF."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tgcm_tf import __version__
from tgcm_tf.core.paragraphs import as_line
from tgcm_tf.jobs.review.findings import TITLES, Finding
from tgcm_tf.jobs.review.reports import Report

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def as_text(finding: Finding) -> str:
    file = finding.file.replace("\n", "\\n").replace("\t", "\\t")
    place = f"{file}:{finding.span.line}:{finding.span.column}: {finding.kind} ({finding.confidence:.2f})"
    return f"{place}: {as_line(finding.sentence)}\n    {finding.suggestion}"


def as_json(finding: Finding) -> str:
    return json.dumps(finding.to_dict())


def as_annotation(finding: Finding) -> str:
    """A workflow command for GitHub Actions, which takes columns only within one line."""
    span, title = finding.span, f"tgcm {finding.kind} ({finding.confidence:.2f})"
    fields = {"file": _path(finding.file).as_posix(), "line": span.line, "endLine": span.end_line, "title": title}
    fields |= {"col": span.column, "endColumn": span.end_column} if span.line == span.end_line else {}
    listed = ",".join(f"{name}={_escaped(str(value), ':,')}" for name, value in fields.items())
    return f"::warning {listed}::{_escaped(_message(finding))}"


LINE_FORMATS: dict[str, Callable[[Finding], str]] = {"text": as_text, "json": as_json, "github": as_annotation}
OUTPUT_FORMATS = (*LINE_FORMATS, "sarif")


def as_sarif(report: Report) -> str:
    """A SARIF 2.1.0 log of one run. Prose that was not checked makes the run unsuccessful."""
    rules = [
        {"id": kind, "shortDescription": {"text": f"A sentence {title.lower()}"}} for kind, title in TITLES.items()
    ]
    errors = [{"level": "error", "message": _sarif_message(error)} for error in dict.fromkeys(report.errors)]
    run = {
        "tool": {"driver": {"name": "tgcm", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": errors}],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, report.findings)),
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_result(finding: Finding) -> dict[str, Any]:
    span, path = finding.span, _path(finding.file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {
        "startLine": span.line,
        "startColumn": span.column,
        "endLine": span.end_line,
        "endColumn": span.end_column,
    }
    return {
        "ruleId": finding.kind,
        "level": "warning",
        "message": _sarif_message(_message(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "properties": {"confidence": finding.confidence},
    }


def _sarif_message(text: str) -> dict[str, str]:
    """A SARIF message, escaped so that brackets make no link and braces no placeholder."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}


def _message(finding: Finding) -> str:
    return f'{TITLES[finding.kind]}: "{as_line(finding.sentence)}" {finding.suggestion}'


def _path(file: str) -> Path:
    """The file's path, relative to the current folder if it is inside that, as code hosts expect."""
    whole = Path(os.path.abspath(file))
    return whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\r\n{also}]", lambda found: f"%{ord(found[0]):02X}", text)
