"""Packs examples into batches of one size, so that PyTorch compiles its kernels once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from gpu_examples import Example
from tgcm_tf.onnx_engine.tokenizer import Tokenizer

POSITIONS = 512


class Reader(NamedTuple):
    """How a network reads: its tokenizer, whether its positions run on, and the share of tokens hidden from it."""

    tokenizer: Tokenizer
    running: bool
    masking: float = 0.0


class Tokens(NamedTuple):
    """A batch's tokens, end to end. Padding belongs to one more paragraph, after the real ones.

    The items are read in a random order, but numbered in the right one, with the strays last.
    """

    ids: torch.Tensor
    paragraphs: torch.Tensor
    items: torch.Tensor
    places: torch.Tensor  # in the item
    positions: torch.Tensor  # as the encoder reads them
    bounds: torch.Tensor  # of the sequences that attention stays within
    longest: int


class Batch(NamedTuple):
    """The same examples as each reader reads them, with `bool[batch, n]` masks of all items and of the ordered."""

    readings: list[Tokens]
    present: torch.Tensor
    ordered: torch.Tensor


def batches(
    examples: Iterable[Example], readers: Sequence[Reader], size: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """Batches in which each reader has `size` tokens, with little padding."""
    held: list[tuple[Example, list[np.ndarray]]] = []
    used = np.zeros(len(readers), int)
    for example in examples:
        read = [_read([*example.ordered, *example.strays], reader, rng) for reader in readers]
        lengths = np.array([each.shape[1] for each in read])
        if (used + lengths).max() >= size:
            yield _batch(held, size)
            held, used = [], 0 * used
        held.append((example, read))
        used += lengths
    yield _batch(held, size)


def _read(items: list[str], reader: Reader, rng: np.random.Generator) -> np.ndarray:
    """`int[5, tokens]`: each token's id, item, place and position, and whether it begins a sequence."""
    order = rng.permutation(len(items))
    ids = reader.tokenizer.read(items)[0][order]
    kept = ids > 0
    opens = _opens_window(kept[:, 1:].sum(axis=1)) if reader.running else np.arange(len(items)) == 0
    if reader.running:
        kept[:, 0] = opens
    rows, places = np.nonzero(kept)
    ids, begins = ids[kept], opens[rows] & (places == 0)
    counted = np.arange(len(ids))
    positions = counted - np.maximum.accumulate(counted * begins) if reader.running else places
    is_word = (places > 0) & (ids != ids[-1])
    ids[is_word & (rng.random(len(ids)) < reader.masking)] = ids[-1] + 1  # [MASK] follows [SEP] in both vocabularies
    return np.stack([ids, order[rows], places, positions, begins])


def _opens_window(sizes: np.ndarray) -> np.ndarray:
    """Which items begin a window, by the rule of `split_into_windows`."""
    total, room = sizes.sum(), POSITIONS - 1
    count = -(-total // (room - sizes.max())) if total > room else 1
    return np.diff((np.cumsum(sizes) - sizes) * count // total, prepend=-1) > 0


def _batch(held: list[tuple[Example, list[np.ndarray]]], size: int) -> Batch:
    ordered, strays = (torch.tensor([len(example[part]) for example, _ in held])[:, None] for part in (0, 1))
    slots = torch.arange(int((ordered + strays).max()))
    readings = [_pack(each, size) for each in zip(*(read for _, read in held), strict=True)]
    return Batch(readings, slots < ordered + strays, slots < ordered)


def _pack(read: Sequence[np.ndarray], size: int) -> Tokens:
    padding = np.zeros((5, size - sum(each.shape[1] for each in read)), int)
    padding[4, ::64] = 1
    ids, items, places, positions, begins = torch.from_numpy(np.concatenate([*read, padding], axis=1))
    paragraphs = torch.repeat_interleave(torch.tensor([each.shape[1] for each in [*read, padding]]))
    bounds = [*begins.nonzero()[:, 0].tolist(), size]
    longest = max(end - start for start, end in pairwise(bounds))
    return Tokens(ids, paragraphs, items, places, positions, torch.tensor(bounds, dtype=torch.int32), longest)
