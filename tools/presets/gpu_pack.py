"""Writes what `gpu_train.py` needs into one folder: the corpora, and an untrained pointer on ALBERT."""

import argparse
import bz2
import json
import sys
from pathlib import Path

import numpy as np

import tgcm_tf
from corpora import BENCHMARKS, read, read_runs, sample
from gpu_examples import CORPUS_SUFFIX, PASSES
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.corpus.survey import Survey

BACKBONE = "hf://albert/albert-base-v2"
MOST = {"acl": 9000, "arxiv": 5000, "nsf": 2500}  # paragraphs, since abstracts are long and soon learned
VALIDATION = 500  # paragraphs of each corpus


def pack_corpora(data: Path, out: Path) -> None:
    """Each corpus's training text is a list of runs of consecutive paragraphs. None shares held-out text."""
    held_out = Survey(p for corpus in PASSES for split in ("valid", "test") for p in read(data, corpus, split))
    for corpus in PASSES:
        if corpus in (*BENCHMARKS, "sections"):
            runs = [[paragraph] for paragraph in read(data, corpus, "train")]
        else:
            runs = read_runs(data, corpus, "train", shortest=1, longest=sys.maxsize)
        leaked = iter(np.logical_or(*Survey(p for each in runs for p in each).shared(held_out)))
        runs = [each for each in runs if not any([next(leaked) for _ in each])]
        content = {
            "train": sample(runs, MOST.get(corpus, len(runs))),
            "valid": sample(read(data, corpus, "valid"), VALIDATION),
        }
        (out / f"{corpus}{CORPUS_SUFFIX}").write_bytes(bz2.compress(json.dumps(content, ensure_ascii=False).encode()))
        print(f"{corpus}: {sum(map(len, content['train'])):,} paragraphs", file=sys.stderr)


def pack_model(file: Path) -> None:
    """The layers above the encoder begin as those of `bundled`."""
    import_tensorflow_quietly()
    from tgcm_tf.models.export.weights import copy_weights

    settings = {"running_positions": True, "read_ends": True, "max_tokens": 96, "strays": 0.25, "english": True}
    rates = {"learning_rate": 1e-4, "backbone_rate": 1.5e-5}  # for fine-tuning: gentle enough to keep what it knows
    model = tgcm_tf.JointPointer.from_backbone(BACKBONE, seed=0, **settings, **rates)
    copy_weights(tgcm_tf.load(), model, skip=("encoder/", "temperature"))
    model.save_compact(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds CORPUS/{train,valid,test}.jsonl.gz")
    parser.add_argument("--out", type=Path, default=Path("runs/pack"), help="default: %(default)s")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    pack_model(args.out / "albert.tgcm")
    pack_corpora(args.data, args.out)


if __name__ == "__main__":
    sys.exit(run(main))
