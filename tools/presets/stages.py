"""Training a joint pointer in stages, each of which starts from the weights of the one before."""

import argparse
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import tgcm_tf
from corpora import Paragraphs, read, read_runs
from tgcm_tf.cli.console import import_tensorflow_quietly
from tgcm_tf.core.files import write_text
from tgcm_tf.corpus.survey import Survey
from tgcm_tf.presets import MODEL_FILE, locate


class Stage(NamedTuple):
    """What a stage reads, its peak learning rates, and its other settings."""

    passes: dict[str, float]  # over each corpus
    learning_rate: float
    backbone_rate: float
    batch_size: int
    backbone_dropout: float  # for the stages that see paragraphs again
    validation: int = 300  # paragraphs of each corpus
    runs: int = 0  # of consecutive paragraphs, each of which is then one item to order
    strays: float = 0.0  # the share of paragraphs that get a stray or a repeated sentence


class Plan(NamedTuple):
    """A preset's stages by their numbers, and the backbone that the first starts from, if not the default."""

    name: str
    stages: dict[int, Stage]
    backbone: str | None = None
    english: bool = True


def passes(text: str, times: float = 1.0) -> dict[str, float]:
    return {corpus: times * float(share) for corpus, share in (pair.split("=") for pair in text.split())}


WITH_RUNS = "textbooks health guides fiction simplewiki wikinews".split()
WARMUP = 0.03
FINE_TUNING = {"learning_rate": 1e-4, "backbone_rate": 4e-5}  # stored with the model: gentle, to keep what it knows
NEIGHBOURS = 4  # paragraphs that are drawn together, so that a stray can come from the same document


def training_mix(data: Path, stages: dict[int, Stage], stage: int) -> Paragraphs:
    """A stage's paragraphs. It goes on in each corpus where the stage before it stopped."""
    corpora = stages[stage].passes
    held_out = Survey(p for corpus in corpora for split in ("valid", "test") for p in read(data, corpus, split))
    mix = []
    for corpus in corpora:
        paragraphs = read(data, corpus, "train")
        clean = np.flatnonzero(~np.logical_or(*Survey(paragraphs).shared(held_out)))
        so_far = [stages[number].passes.get(corpus, 0.0) for number in range(1, stage + 1)]
        start, stop = (round(sum(done) * len(clean)) for done in (so_far[:-1], so_far))
        blocks = np.array_split(clean, len(clean) // NEIGHBOURS)
        shuffled = np.concatenate([blocks[index] for index in np.random.default_rng(0).permutation(len(blocks))])
        drawn = shuffled.take(range(start, stop), mode="wrap")
        # Strays come from near and far in the mix, so a document's paragraphs stay together.
        mix += [paragraphs[index] for index in (sorted(drawn) if stages[stage].strays else drawn)]
        dropped = len(paragraphs) - len(clean)
        print(f"{corpus}: {len(drawn):,} paragraphs, without {dropped:,} that share held-out text", file=sys.stderr)
    return mix + runs_of_paragraphs(data, stages, stage, held_out)


def runs_of_paragraphs(data: Path, stages: dict[int, Stage], stage: int, held_out: Survey) -> Paragraphs:
    """A stage's examples whose items are whole paragraphs, as many from each corpus."""
    start, stop = (sum(stages[n].runs for n in range(1, end)) // len(WITH_RUNS) for end in (stage, stage + 1))
    mix = []
    for corpus in WITH_RUNS if stop > start else ():
        runs = read_runs(data, corpus, "train")
        sentences = Survey([sentence for paragraph in run for sentence in paragraph] for run in runs)
        clean = np.flatnonzero(~np.logical_or(*sentences.shared(held_out)))
        drawn = np.random.default_rng(0).permutation(clean).take(range(start, stop), mode="wrap")
        mix += [[" ".join(paragraph) for paragraph in runs[index]] for index in sorted(drawn)]
    return mix


def validation_mix(data: Path, stage: Stage) -> Paragraphs:
    each, most = (read(data, corpus, "valid") for corpus in stage.passes), stage.validation
    return [p for paragraphs in each for p in paragraphs[:: max(1, len(paragraphs) // most)][:most]]


def copy_for(stage: Stage, model: Any, copy: Path) -> Path:
    """`--from` keeps a model's limits and layers, so a stage starts from a copy that has its own."""
    import keras

    from tgcm_tf.models.export.weights import copy_weights

    config = model.get_config()
    config["read_ends"] = config["preprocessor"]["config"]["read_ends"] = config["read_ends"] or stage.runs > 0
    config["strays"] = stage.strays
    keras.utils.set_random_seed(0)  # for a layer that is new
    changed = type(model).from_config(config)
    copy_weights(model, changed)
    changed.save(copy)
    return copy


def train_stage(data: Path, plan: Plan, number: int, start: Path | None, stored: Path, precision: str) -> None:
    stage = plan.stages[number]
    folder, valid = stored.with_suffix(""), validation_mix(data, stage)
    flags: list[object] = []
    for name, paragraphs in (("train", training_mix(data, plan.stages, number)), ("valid", valid)):
        write_text(file := folder / f"{name}.jsonl", "".join(json.dumps(p) + "\n" for p in paragraphs))
        flags += [f"--{name}", file]
    import_tensorflow_quietly()
    if start:
        start = copy_for(stage, tgcm_tf.load(start), folder / "start.keras")
    settings: dict[str, Any] = stage._asdict() | {"warmup": WARMUP, "precision": precision, "checkpoint_seconds": 300}
    settings |= {"read_ends": True} if stage.runs and not start else {}
    del settings["passes"], settings["validation"], settings["runs"]
    flags += ["--set", *(f"{name}={value}" for name, value in settings.items())]
    flags += ["--epochs", 1, "--seed", number, "--out", folder / "run", "--resume"]
    flags += ["--from", start] if start else ["--backbone", plan.backbone] if plan.backbone else []
    # In a process of its own, so that one stage's memory does not reach the next.
    if subprocess.run(
        [sys.executable, "-m", "tgcm_tf", "train", "joint", *map(str, flags)], stdout=sys.stderr
    ).returncode:
        raise tgcm_tf.TgcmError(f"Stage {number} failed.")

    model = tgcm_tf.load(folder / "run")
    model.settings = replace(model.settings, english=plan.english, warmup=0.08, **FINE_TUNING)
    model.save_compact(folder / "rounded.tgcm")
    model.temperature.assign(tgcm_tf.load(folder / "rounded.tgcm").calibrate(valid))  # that of the weights as stored
    model.save_compact(stored)


def train(plan: Plan, description: str) -> Path:
    """The command that trains the stages that it is given. It prints each one's file, and returns the last."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="holds CORPUS/{train,valid,test}.jsonl.gz")
    parser.add_argument("--out", type=Path, default=Path("runs", plan.name), help="default: %(default)s")
    parser.add_argument("--stages", type=int, nargs="+", choices=plan.stages, help="default: all")
    parser.add_argument("--start", help="the model that the first of those goes on from, such as the preset itself")
    parser.add_argument("--precision", default="float32", help="for training, such as mixed_bfloat16")
    args = parser.parse_args()
    for stage in sorted(args.stages or plan.stages):
        start, stored = (args.out / f"stage-{number}.tgcm" for number in (stage - 1, stage))
        if args.start and stage == min(args.stages or plan.stages):
            start = locate(args.start)
        if not stored.exists():
            if stage > 1 and not start.exists():
                raise tgcm_tf.InputError(f"Stage {stage} starts from {start}. Train that first, or copy it there.")
            # Quantization can erase a stage's small updates, so its file is only for when the run folder is gone.
            if (unquantized := start.with_suffix("") / "run" / MODEL_FILE).exists():
                start = unquantized
            train_stage(args.data, plan, stage, start if stage > 1 or args.start else None, stored, args.precision)
        print(stored)
    return stored
