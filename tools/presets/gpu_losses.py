"""The joint pointer's losses and a greedy search in PyTorch. The right order is always that of the items' numbers."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from gpu_batches import Batch
from gpu_network import Read


class Chances(NamedTuple):
    """The probabilities that each head should give."""

    picks: Tensor
    before: Tensor
    neighbours: Tensor
    belonging: Tensor

    def mixed_with(self, other: "Chances", share: float) -> "Chances":
        return Chances(*(own.lerp(others, share) for own, others in zip(self, other, strict=True)))


def pick_scores(read: Read) -> Tensor:
    """`float[batch, steps, n]`, along the right order."""
    placed = torch.ones_like(read.before).tril(-1)
    return read.score(placed.triu(-1), placed)


def truth(batch: Batch) -> Chances:
    slots = torch.arange(batch.ordered.shape[1], device=batch.ordered.device)
    last = batch.ordered.sum(1, keepdim=True) - 1
    onward = (slots + 1).minimum(last)
    neighbours = torch.stack([onward, (slots - 1).clamp(min=0).expand_as(onward)])[..., None] == slots
    chances = slots[:, None] == slots, slots[:, None] < slots, neighbours, batch.ordered
    return Chances(*(each.float() for each in chances))


def predicted(read: Read) -> Chances:
    return Chances(pick_scores(read).softmax(-1), read.before.sigmoid(), read.neighbours.softmax(-1), read.belonging.sigmoid())


def losses(read: Read, wanted: Chances, batch: Batch) -> Tensor:
    """`float[4, batch]`: each head's loss on each example, weighted as in `JointPointer`."""
    ordered, cross_entropy = batch.ordered, functional.binary_cross_entropy_with_logits
    picks = -(wanted.picks * pick_scores(read).log_softmax(-1)).sum(-1) * ordered
    pairs = (ordered[:, None] & ordered[..., None]).triu(1)
    before = cross_entropy(read.before, wanted.before.expand_as(read.before), reduction="none") * pairs
    neighbours = -(wanted.neighbours * read.neighbours.log_softmax(-1)).sum(-1).mean(0) * ordered
    belonging = cross_entropy(read.belonging, wanted.belonging, reduction="none") * batch.present
    return torch.stack([picks.sum(1), before.sum((1, 2)) / ordered.sum(1), neighbours.sum(1) / 2, belonging.sum(1)])


def greedy_tau(read: Read, ordered: Tensor) -> Tensor:
    """Kendall's tau of each example's greedy order."""
    previous = placed = torch.zeros_like(read.before[:, :1])
    inversions, counts = torch.zeros_like(read.before[:, 0, 0]), ordered.sum(1)
    slots = torch.arange(ordered.shape[1], device=ordered.device)
    for step in range(len(slots)):
        pick = read.score(previous, placed).argmax(-1, keepdim=True)
        inversions = inversions + (placed * (slots > pick)).sum((1, 2)) * (step < counts)
        previous = (slots == pick).float()
        placed = placed.maximum(previous)
    return 1 - 4 * inversions / (counts * (counts - 1))
