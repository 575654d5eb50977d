"""Trains the bundled model, in stages of about an hour on 2 cores. Stage N ends as OUT/stage-N.tgcm.

Each stage starts from the stored file of the one before, so it can run on another day or machine. Run the command
again to go on after a stop.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tgcm_tf
from corpora import Paragraphs, read, read_runs
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.core.files import write_text
from tgcm_tf.corpus.survey import Survey


class Stage(NamedTuple):
    """What a stage reads, the peaks of its one rise and fall of the rates, and its other settings."""

    passes: dict[str, float]  # over each corpus
    learning_rate: float
    backbone_rate: float
    batch_size: int
    backbone_dropout: float  # for the stages that see paragraphs again
    validation: int = 300  # paragraphs of each corpus
    runs: int = 0  # of consecutive paragraphs, each of which is then one item to order
    strays: float = 0.0  # the share of paragraphs that get sentences from others


def passes(text: str, times: float = 1.0) -> dict[str, float]:
    return {corpus: times * float(share) for corpus, share in (pair.split("=") for pair in text.split())}


FIRST = "roc=.7 sind=.5 news=.5 wiki=.3 recipes=1 acl=.275 nips=.5 arxiv=.04 nsf=.03"
# Stories, news and Wikipedia, which are hard, get the most tokens.
HARD = "roc=.65 sind=.5 news=.75 wiki=.6 recipes=1 acl=.11 nips=.25 arxiv=.025 nsf=.025"
# Mostly exposition and instructions, with enough of the earlier corpora to keep what they taught.
PROSE = """
    roc=.11 sind=.08 news=.09 wiki=.04 recipes=.5 acl=.03 nips=.12 arxiv=.005 nsf=.005
    textbooks=.5 health=.3 guides=.9 cookbooks=.6 crafts=.8 steps=1 fiction=.25 novels=.02 nonfiction=.08 children=1
    simplewiki=.045 wikinews=.09
"""
# As much again of that prose, with more of the large corpora, whose paragraphs are all new.
WIDE = """
    roc=.07 sind=.03 news=.09 wiki=.05 recipes=.3 acl=.02 nips=.08 arxiv=.003 nsf=.003
    textbooks=.45 health=.3 guides=.5 cookbooks=.4 crafts=.5 steps=.7 fiction=.25 novels=.04 nonfiction=.15 children=.4
    simplewiki=.07 wikinews=.1
"""
# That prose again, with more of the news, Wikipedia and abstracts, which lose ground on less.
EVEN = """
    roc=.06 sind=.02 news=.15 wiki=.06 recipes=.2 acl=.02 nips=.2 arxiv=.003 nsf=.015
    textbooks=.35 health=.2 guides=.35 cookbooks=.2 crafts=.3 steps=.4 fiction=.25 novels=.03 nonfiction=.1 children=.25
    simplewiki=.05 wikinews=.08
"""
# Most from the corpora that still have unseen paragraphs.
FRESH = """
    roc=.25 sind=.04 news=.38 wiki=.19 recipes=.2 acl=.04 nips=.35 arxiv=.006 nsf=.02
    textbooks=.9 health=.5 guides=.7 cookbooks=.35 crafts=.4 steps=.7 fiction=.7 novels=.18 nonfiction=.45 children=.5
    simplewiki=.18 wikinews=.32
"""
WITH_RUNS = "textbooks health guides fiction simplewiki wikinews".split()
STAGES = {
    1: Stage(passes(FIRST), 5e-4, 1.5e-4, 24, 0.0),
    2: Stage(passes(HARD), 4e-4, 1.5e-4, 32, 0.0),
    3: Stage(passes(HARD, 0.5), 4e-4, 1.5e-4, 32, 0.0),
    4: Stage(passes(HARD, 0.5), 3e-4, 1.2e-4, 32, 0.0),
    5: Stage(passes(HARD, 1.5), 3e-4, 1.2e-4, 32, 0.1),
    6: Stage(passes(PROSE), 2.5e-4, 1e-4, 32, 0.0, validation=60),
    7: Stage(passes(WIDE), 3e-4, 1e-4, 32, 0.0, validation=60, runs=480, strays=0.4),
    8: Stage(passes(EVEN), 2.5e-4, 9e-5, 32, 0.0, validation=60, runs=180, strays=0.4),
    9: Stage(passes(EVEN, 0.5), 1.2e-4, 5e-5, 32, 0.0, validation=60, runs=90, strays=0.4),
    10: Stage(passes(FRESH), 2.5e-4, 9e-5, 48, 0.0, validation=60, runs=300, strays=0.4),
}
WARMUP = 0.03
# What the stored model's own `fit` uses: gentle enough to keep what it knows.
FINE_TUNING = {"learning_rate": 1e-4, "backbone_rate": 4e-5, "warmup": 0.08}


def training_mix(data: Path, stage: int) -> Paragraphs:
    """A stage's paragraphs. It goes on in each corpus where the stage before it stopped."""
    corpora = STAGES[stage].passes
    held_out = Survey(p for corpus in corpora for split in ("valid", "test") for p in read(data, corpus, split))
    mix = []
    for corpus in corpora:
        paragraphs = read(data, corpus, "train")
        clean = np.flatnonzero(~np.logical_or(*Survey(paragraphs).shared(held_out)))
        so_far = [STAGES[number].passes.get(corpus, 0.0) for number in range(1, stage + 1)]
        start, stop = (round(sum(done) * len(clean)) for done in (so_far[:-1], so_far))
        drawn = np.random.default_rng(0).permutation(clean).take(range(start, stop), mode="wrap")
        # Strays come from near and far in the mix, so a document's paragraphs stay together.
        mix += [paragraphs[index] for index in (sorted(drawn) if STAGES[stage].strays else drawn)]
        dropped = len(paragraphs) - len(clean)
        print(f"{corpus}: {len(drawn):,} paragraphs, without {dropped:,} that share held-out text", file=sys.stderr)
    return mix + runs_of_paragraphs(data, stage, held_out)


def runs_of_paragraphs(data: Path, stage: int, held_out: Survey) -> Paragraphs:
    """A stage's examples whose items are whole paragraphs, as many from each corpus."""
    start, stop = (sum(STAGES[n].runs for n in range(1, end)) // len(WITH_RUNS) for end in (stage, stage + 1))
    mix = []
    for corpus in WITH_RUNS if stop > start else ():
        runs = read_runs(data, corpus, "train")
        sentences = Survey([sentence for paragraph in run for sentence in paragraph] for run in runs)
        clean = np.flatnonzero(~np.logical_or(*sentences.shared(held_out)))
        drawn = np.random.default_rng(0).permutation(clean).take(range(start, stop), mode="wrap")
        mix += [[" ".join(paragraph) for paragraph in runs[index]] for index in sorted(drawn)]
    return mix


def validation_mix(data: Path, stage: int) -> Paragraphs:
    each, most = (read(data, corpus, "valid") for corpus in STAGES[stage].passes), STAGES[stage].validation
    return [p for paragraphs in each for p in paragraphs[:: max(1, len(paragraphs) // most)][:most]]


def copy_for(stage: Stage, source: Path, copy: Path) -> Path:
    """`--from` keeps a model's dropout, limits and layers, so a stage starts from a copy that has its own."""
    import keras

    from tgcm_tf.export.weights import named_weights

    model = tgcm_tf.load(source)
    config = model.get_config()
    config["backbone_dropout"] = config["backbone"]["config"]["dropout"] = stage.backbone_dropout
    config["read_ends"] = config["preprocessor"]["config"]["read_ends"] = stage.runs > 0
    config["strays"] = stage.strays
    keras.utils.set_random_seed(0)  # for a layer that is new
    changed = type(model).from_config(config)
    weights = named_weights(changed)
    for name, weight in named_weights(model).items():
        weights[name].assign(weight)
    changed.save(copy)
    return copy


def train_stage(data: Path, stage: int, start: Path | None, stored: Path, precision: str) -> None:
    folder, valid = stored.with_suffix(""), validation_mix(data, stage)
    flags: list[object] = []
    for name, paragraphs in (("train", training_mix(data, stage)), ("valid", valid)):
        write_text(file := folder / f"{name}.jsonl", "".join(json.dumps(p) + "\n" for p in paragraphs))
        flags += [f"--{name}", file]
    import_tensorflow_quietly()
    if start:
        start = copy_for(STAGES[stage], start, folder / "start.keras")
    settings = STAGES[stage]._asdict() | {"warmup": WARMUP, "precision": precision}
    del settings["passes"], settings["validation"], settings["runs"]
    flags += ["--set", *(f"{name}={value}" for name, value in settings.items())]
    flags += ["--epochs", 1, "--seed", stage, "--out", folder / "run", "--resume"]
    flags += ["--from", start] if start else []
    # In a process of its own, so that one stage's memory does not reach the next.
    if subprocess.run(
        [sys.executable, "-m", "tgcm_tf", "train", "joint", *map(str, flags)], stdout=sys.stderr
    ).returncode:
        raise tgcm_tf.TgcmError(f"Stage {stage} failed.")

    model = tgcm_tf.load(folder / "run")
    model.settings = replace(model.settings, english=True, **FINE_TUNING)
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
