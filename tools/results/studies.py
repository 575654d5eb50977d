"""The comparisons of docs/results.md, which tools/results/run.py runs."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Study:
    """Networks trained on the same data with the same budget.

    Attributes:
        corpus: A folder under `--data`.
        flags: Arguments of `tgcm train` that every row shares.
        rows: Each row's title, and its architecture with any further arguments.
        differences: The pairs of rows to subtract, with paired intervals.
        part: Which paragraphs of the training file to take; None is all.
        gate: The row whose gate is to be averaged by position.
    """

    corpus: str
    flags: str
    rows: dict[str, str]
    differences: list[tuple[str, str]] = field(default_factory=list)
    part: slice | None = None
    gate: str | None = None


_TGCM = {"TGCM-S": "tgcm-s", "TGCM": "tgcm"}
_VARIANTS = {name: f"conditional-{name.lower()}" for name in ("Baseline", "Add", "Cat", "Only")}

STUDIES = {
    "nips": Study("nips", "--recipe nips", _TGCM, [("TGCM", "TGCM-S")]),
    "sind": Study("sind", "--recipe sind", _TGCM, [("TGCM", "TGCM-S")]),
    "nips-cpu": Study("nips", "--recipe cpu", _VARIANTS, part=slice(800)),
    "nips-bert": Study("nips", "--recipe cpu-bert", {"Cat": "conditional-cat"}),
    # The short schedule, at the sizes of the paper's Table II.
    "roc": Study(
        "roc",
        "--recipe cpu --epochs 1 --set depth=4 width=128 lstm_width=512 batch_size=16",
        {"Printed Baseline": "conditional-baseline --set pointer=printed", **_VARIANTS},
        [("Baseline", "Printed Baseline")]
        + [(name, base) for base in ("Printed Baseline", "Baseline") for name in ("Add", "Cat", "Only")],
        gate="Add",
    ),
    "roc-joint": Study(
        "roc",
        "--epochs 1 --set batch_size=16",
        {"Joint": "joint", "Cat": "conditional-cat --recipe cpu --set depth=4 width=128 lstm_width=512"},
        [("Joint", "Cat")],
    ),
    "nsf": Study(
        "nsf",
        "--recipe cpu --epochs 1 --set depth=4 width=128 lstm_width=256 batch_size=4",
        {name: _VARIANTS[name] for name in ("Baseline", "Add")},
        [("Add", "Baseline")],
        part=slice(0, None, 3),
    ),
}
