"""Trains the ALBERT pointer of the preset `careful`, in stages of under an hour. Stage N ends as OUT/stage-N.tgcm.

Run the command again to go on after a stop. `ensemble.py` then makes the preset from the last stage.
"""

import sys
from typing import Any

from stages import Plan, Stage, passes, train

import tgcm_tf
from tgcm_tf.cli.console import run

BACKBONE = "hf://albert/albert-base-v2"
# About 11,000 paragraphs, most of them ordinary prose whose terms are clear.
MIX = """
    techdocs=.065 essays=.055 sections=.03 textbooks=.1 health=.06 guides=.14 cookbooks=.11 crafts=.08 steps=.16
    children=.15 fiction=.11 novels=.012 nonfiction=.025 simplewiki=.02 wikinews=.052
    roc=.06 news=.025 wiki=.014 recipes=.08 nips=.07 acl=.008 arxiv=.001 nsf=.005
"""


def stage(share: float, rate: float, decay: bool) -> Stage:
    """A stage on this share of `MIX`, with this peak learning rate in ALBERT."""
    return Stage(passes(MIX, share), 10 * rate, rate, 16, 0.0, 15, strays=0.25, clauses=round(700 * share), decay=decay)


STAGES = {
    1: stage(1, 3.5e-5, decay=False),
    2: stage(1, 3.5e-5, decay=False),
    3: stage(1.1, 3.5e-5, decay=True),
    4: stage(1, 3e-5, decay=False),
    5: stage(1, 3e-5, decay=False),
}


def new_model() -> Any:
    """A pointer on ALBERT whose layers above the encoder begin as those of `bundled`."""
    from tgcm_tf.models.export.weights import copy_weights

    model = tgcm_tf.JointPointer.from_backbone(
        BACKBONE, seed=0, running_positions=True, read_ends=True, max_tokens=96, strays=0.25
    )
    copy_weights(tgcm_tf.load(), model, skip=("encoder/", "temperature"))
    return model


def main() -> None:
    train(Plan("careful", STAGES, new_model=new_model, fine_tuning=(1e-4, 1.5e-5)), __doc__)


if __name__ == "__main__":
    sys.exit(run(main))
