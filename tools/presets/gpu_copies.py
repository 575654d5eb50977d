"""Teaches a pointer's strays head that nothing belongs in a paragraph made only of copies. A CPU is enough.

Training never shows such a paragraph, since it has no order. On other text the head is held to its old answers.
"""

import argparse
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from gpu_batches import batches
from gpu_examples import Corpora, Example
from gpu_network import Network
from gpu_train import on_device, open_network
from tgcm_tf.corpus.strays import repeat

ORDINARY, COPIES, TOKENS, STEPS = 700, 300, 2048, 300


@torch.no_grad()
def links(network: Network, examples: Iterable[Example], rng: np.random.Generator) -> torch.Tensor:
    """The head's input for each item."""
    each = map(on_device, batches(examples, [network.reader()], TOKENS, rng))
    return torch.cat([network.read(b.readings[0], b.present, b.ordered).links[b.present] for b in each])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=Path, help="the compact file that training started from")
    parser.add_argument("weights", type=Path, help="the .npz file that it wrote")
    parser.add_argument("out", type=Path, help="the new .npz file")
    parser.add_argument("--pack", type=Path, default=Path("runs/pack"), help="default: %(default)s")
    args = parser.parse_args()
    network, rng = open_network(args.start, [args.weights]), np.random.default_rng(0)
    examples = list(islice(Corpora(args.pack).examples(0, 0, 1), ORDINARY))
    repeated = [repeat(example.ordered, rng)[1] for example in examples if len(example.ordered) > 1][:COPIES]
    ordinary, copies = links(network, examples, rng), links(network, (Example(each, []) for each in repeated), rng)
    old = network.belonging(ordinary).detach()
    optimizer = torch.optim.Adam([w for name, w in network.weights.items() if name.startswith("belonging/")], 3e-4)
    for _ in range(STEPS):
        drift = functional.mse_loss(network.belonging(ordinary), old)
        missed = functional.softplus(network.belonging(copies)).mean()
        optimizer.zero_grad()
        (drift + missed).backward()
        optimizer.step()
    print(f"The log-odds of other text moved by {drift.sqrt():.3f}. The loss on copies is {missed:.3f}.")
    network.save(args.out)


if __name__ == "__main__":
    main()
