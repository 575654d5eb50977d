"""Trains the bundled model, in stages of about an hour on 2 cores. Stage N ends as OUT/stage-N.tgcm.

Each stage starts from the stored file of the one before, so it can run on another day or machine. Run the command
again to go on after a stop.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tgcm_tf
from results import tgcm
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.corpus.survey import Survey
from tgcm_tf.files import write_text

Paragraphs = list[list[str]]


class Stage(NamedTuple):
    """The peaks of a stage's one rise and fall of the rates, and its other settings."""

    learning_rate: float
    backbone_rate: float
    batch_size: int
    backbone_dropout: float  # for the stages that see paragraphs again
    length: float = 1.0  # times its PASSES


STAGES = {
    1: Stage(5e-4, 1.5e-4, 24, 0.0),
    2: Stage(4e-4, 1.5e-4, 32, 0.0),
    3: Stage(4e-4, 1.5e-4, 32, 0.0, length=0.5),
    4: Stage(3e-4, 1.2e-4, 32, 0.0, length=0.5),
    5: Stage(3e-4, 1.2e-4, 32, 0.1, length=1.5),
}
# The passes over a corpus in the first stage, and in each later one. Stories, news and Wikipedia, which are hard, get
# the most tokens.
PASSES = {
    "roc": (0.7, 0.65),
    "sind": (0.5, 0.5),
    "news": (0.5, 0.75),
    "wiki": (0.3, 0.6),
    "recipes": (1.0, 1.0),
    "acl": (0.275, 0.11),
    "nips": (0.5, 0.25),
    "arxiv": (0.04, 0.025),
    "nsf": (0.03, 0.025),
}
WARMUP = 0.03
# What the stored model's own `fit` uses: gentle enough to keep what it knows.
FINE_TUNING = {"learning_rate": 1e-4, "backbone_rate": 4e-5, "warmup": 0.08}
VALIDATION = 300  # paragraphs of each corpus


def read(data: Path, corpus: str, split: str) -> Paragraphs:
    return [p for p in tgcm_tf.read_paragraphs(data / corpus / f"{split}.jsonl.gz") if len(p) > 1]


def training_mix(data: Path, stage: int) -> Paragraphs:
    """A stage's paragraphs. It goes on in each corpus where the stage before it stopped."""
    held_out = Survey(p for corpus in PASSES for split in ("valid", "test") for p in read(data, corpus, split))
    mix = []
    for corpus, (first, later) in PASSES.items():
        paragraphs = read(data, corpus, "train")
        clean = np.flatnonzero(~np.logical_or(*Survey(paragraphs).shared(held_out)))
        passes = [first] + [later * STAGES[number].length for number in range(2, stage + 1)]
        start, stop = (round(sum(done) * len(clean)) for done in (passes[:-1], passes))
        drawn = np.random.default_rng(0).permutation(clean).take(range(start, stop), mode="wrap")
        mix += [paragraphs[index] for index in drawn]
        dropped = len(paragraphs) - len(clean)
        print(f"{corpus}: {len(drawn):,} paragraphs, without {dropped:,} that share held-out text", file=sys.stderr)
    return mix


def validation_mix(data: Path) -> Paragraphs:
    each = (read(data, corpus, "valid") for corpus in PASSES)
    return [p for paragraphs in each for p in paragraphs[:: max(1, len(paragraphs) // VALIDATION)][:VALIDATION]]


def copy_with_dropout(source: Path, rate: float, copy: Path) -> Path:
    """`--from` keeps a model's dropout, so a stage starts from a copy that has its own."""
    model = tgcm_tf.load(source)
    config = model.get_config()
    config["backbone_dropout"] = config["backbone"]["config"]["dropout"] = rate
    changed = type(model).from_config(config)
    changed.set_weights(model.get_weights())
    changed.save(copy)
    return copy


def train_stage(data: Path, stage: int, start: Path | None, stored: Path, precision: str) -> None:
    folder, valid = stored.with_suffix(""), validation_mix(data)
    flags: list[object] = []
    for name, paragraphs in (("train", training_mix(data, stage)), ("valid", valid)):
        write_text(file := folder / f"{name}.jsonl", "".join(json.dumps(p) + "\n" for p in paragraphs))
        flags += [f"--{name}", file]
    import_tensorflow_quietly()
    if start:
        start = copy_with_dropout(start, STAGES[stage].backbone_dropout, folder / "start.keras")
    settings = STAGES[stage]._asdict() | {"warmup": WARMUP, "precision": precision}
    del settings["length"]
    flags += ["--set", *(f"{name}={value}" for name, value in settings.items())]
    flags += ["--epochs", 1, "--seed", stage, "--out", folder / "run", "--resume"]
    tgcm("train", *(["--from", start] if start else ["joint"]), *flags)

    model = tgcm_tf.load(folder / "run")
    model.settings = replace(model.settings, **FINE_TUNING)
    model.save_compact(folder / "rounded.tgcm")
    model.temperature.assign(tgcm_tf.load(folder / "rounded.tgcm").calibrate(valid))  # that of the weights as stored
    model.save_compact(stored)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds CORPUS/{train,valid,test}.jsonl.gz")
    parser.add_argument("--out", type=Path, default=Path("runs/bundled"), help="default: %(default)s")
    parser.add_argument("--stages", type=int, nargs="+", choices=STAGES, default=list(STAGES), help="default: all")
    parser.add_argument("--precision", default="float32", help="for training, such as mixed_bfloat16")
    args = parser.parse_args()
    for stage in sorted(args.stages):
        start, stored = (args.out / f"stage-{number}.tgcm" for number in (stage - 1, stage))
        if not stored.exists():
            if stage > 1 and not start.exists():
                raise tgcm_tf.InputError(f"Stage {stage} starts from {start}. Train that first, or copy it there.")
            train_stage(args.data, stage, start if stage > 1 else None, stored, args.precision)
        print(stored)


if __name__ == "__main__":
    sys.exit(run(main))
