"""Trains the bundled model up to its distillation, in stages of about an hour. Stage N ends as OUT/stage-N.tgcm.

Each stage starts from the stored file of the one before, so it can run on another day or machine. Run the command
again to go on after a stop.
"""

import sys

from stages import Plan, Stage, passes, train

from tgcm_tf.cli.console import run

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


def main() -> None:
    train(Plan("bundled", STAGES), __doc__)


if __name__ == "__main__":
    sys.exit(run(main))
