"""Trains a joint pointer in PyTorch for a given time. `gpu_finish.py` loads the weights that it writes into Keras."""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map_only

from corpora import PROSE
from gpu_batches import Batch, Reader, batches
from gpu_examples import Corpora, Example
from gpu_losses import greedy_tau, losses, predicted, truth
from gpu_network import BACKBONE, Network

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WARMUP = 0.05
_UNTIMED_STEPS = 3  # in which PyTorch compiles


class Stream(torch.utils.data.IterableDataset):
    """Endless training batches, of which each worker process makes its part."""

    def __init__(self, corpora: Corpora, readers: Sequence[Reader], size: int, seed: int) -> None:
        self.corpora, self.readers, self.size, self.seed = corpora, readers, size, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = torch.utils.data.get_worker_info()
        examples = self.corpora.examples(self.seed, worker.id, worker.num_workers)
        return batches(examples, self.readers, self.size, np.random.default_rng([self.seed, worker.id, 1]))


def on_device(batch: Batch) -> Batch:
    return tree_map_only(torch.Tensor, lambda each: each.to(DEVICE, non_blocking=True), batch)


def open_network(start: Path, weights: Sequence[Path]) -> Network:
    """The network of a compact file, with the mean of these runs' weights."""
    network, runs = Network(start, DEVICE), [np.load(each) for each in weights]
    for name in runs[0] if runs else ():
        network.weights[name].data.copy_(torch.tensor(np.mean([run[name] for run in runs], axis=0, dtype="float32")))
    return network


@torch.no_grad()
def validate(network: Network, valid: dict[str, list[Batch]]) -> str:
    """The pointer's loss and the greedy tau on the prose sets, and each corpus's tau."""
    means = {}
    for corpus, each in valid.items():
        scores = []
        for batch in each:
            read = network.read(batch.readings[0], batch.present, batch.ordered)
            scores.append(torch.stack([losses(read, truth(batch), batch)[0], greedy_tau(read, batch.ordered)]))
        means[corpus] = torch.cat(scores, 1).mean(1).tolist()
    loss, tau = np.mean([means[corpus] for corpus in PROSE], axis=0)
    return f"prose loss {loss:.3f} tau {tau:.3f} | " + " ".join(f"{name} {tau:.3f}" for name, (_, tau) in means.items())


def make_optimizer(network: Network, args: argparse.Namespace) -> Any:
    groups = [
        {
            "params": [
                weight
                for name, weight in network.weights.items()
                if weight.requires_grad and (name.startswith(BACKBONE), name.endswith("kernel")) == (encoder, kernel)
            ],
            "peak": args.rate if encoder else args.head_rate,
            "weight_decay": args.weight_decay * kernel,
        }
        for encoder in (True, False)
        for kernel in (True, False)
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)


def train(args: argparse.Namespace) -> None:
    corpora, network = Corpora(args.pack, args.share), open_network(args.start, args.weights)
    teachers = [open_network(args.pack / "albert.tgcm", [each]) for each in args.teachers]
    readers = [network.reader(args.masking), *(teacher.reader() for teacher in teachers)]
    stream = Stream(corpora, readers, args.tokens, args.seed)
    loader = iter(torch.utils.data.DataLoader(stream, None, num_workers=args.workers, pin_memory=DEVICE == "cuda"))
    plain, rng = [network.reader()], np.random.default_rng(0)
    valid = {
        corpus: list(map(on_device, batches((Example(p, []) for p in paragraphs), plain, args.tokens, rng)))
        for corpus, paragraphs in corpora.valid.items()
    }
    optimizer = make_optimizer(network, args)
    trained = {name: weight for name, weight in network.weights.items() if weight.requires_grad}
    began, seen, reports, recent = 0.0, 0, 0, []
    for step, batch in enumerate(map(on_device, loader)):
        began = time.monotonic() if step <= _UNTIMED_STEPS else began
        progress = step / args.steps if args.steps else (time.monotonic() - began) / args.seconds
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * max(0, min(progress / WARMUP, (1 - progress) / (1 - WARMUP)))
        wanted = truth(batch)
        with torch.no_grad():
            for count, (teacher, tokens) in enumerate(zip(teachers, batch.readings[1:], strict=True), 1):
                chances = predicted(teacher.read(tokens, batch.present, batch.ordered))
                taught = chances if count == 1 else taught.mixed_with(chances, 1 / count)
            wanted = wanted.mixed_with(taught, args.teaching) if teachers else wanted
        read = network.read(batch.readings[0], batch.present, batch.ordered, args.dropout)
        loss = losses(read, wanted, batch).mean(1)
        loss.sum().backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        seen += len(batch.present)
        recent.append(loss.detach())
        if int(progress * args.reports) > reports:
            reports, means, recent = reports + 1, torch.stack(recent).mean(0).cpu().numpy().round(2), []
            print(f"{time.monotonic() - began:.0f} s, step {step}, {seen:,} examples, losses {means}")
            print(validate(network, valid), flush=True)
            np.savez(args.out, **{name: weight.detach().half().cpu().numpy() for name, weight in trained.items()})
        if progress >= 1:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("start", type=Path, help="the compact file of the pointer to train")
    parser.add_argument("out", type=Path, help="the .npz file of its new weights")
    parser.add_argument("--pack", type=Path, default=Path("runs/pack"), help="the folder that gpu_pack.py wrote")
    parser.add_argument("--weights", type=Path, nargs="*", default=[], help="earlier runs' weights, to average")
    parser.add_argument("--teachers", type=Path, nargs="*", default=[], help="the weights of earlier runs on ALBERT")
    parser.add_argument("--teaching", type=float, default=0.7, help="the teachers' share of each target")
    parser.add_argument("--seconds", type=float, default=500, help="the time to train for")
    parser.add_argument("--steps", type=int, help="the steps to train for, in place of a time")
    parser.add_argument("--share", type=float, default=1.0, help="the share of the training text to use")
    parser.add_argument("--tokens", type=int, default=16384, help="in a batch")
    parser.add_argument("--rate", type=float, default=1e-4, help="the encoder's peak learning rate")
    parser.add_argument("--head-rate", type=float, default=5e-4, help="that of the other layers")
    parser.add_argument("--weight-decay", type=float, default=0.01, help="on the kernels")
    parser.add_argument("--dropout", type=float, default=0.0, help="in the encoder")
    parser.add_argument("--masking", type=float, default=0.0, help="the share of tokens to hide")
    parser.add_argument("--reports", type=int, default=4, help="how often to validate and save")
    parser.add_argument("--workers", type=int, default=10, help="processes that make batches")
    parser.add_argument("--seed", type=int, default=0, help="of the examples and of dropout")
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    torch.set_float32_matmul_precision("high")
    train(args)


if __name__ == "__main__":
    main()
