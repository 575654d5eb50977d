"""`JointPointer`'s arithmetic in PyTorch, on the weights of a compact file and under their stored names."""

import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from gpu_batches import Reader, Tokens
from gpu_examples import MOST_ITEMS
from tgcm_tf.onnx_engine.about import open_tokenizer
from tgcm_tf.storage.compact import read_weights

RULED_OUT = -1e9
BACKBONE = "encoder/backbone/"
Weights = dict[str, Tensor]


class Read(NamedTuple):
    """What a network makes of a batch."""

    score: Callable[[Tensor, Tensor], Tensor]  # from the last picks and all that is placed, as `float[batch, q, n]`
    before: Tensor
    neighbours: Tensor  # `float[2, batch, n, n]`: the scores of each item's next and previous one
    belonging: Tensor


def dense(w: Weights, name: str, x: Tensor) -> Tensor:
    return functional.linear(x, w[f"{name}/kernel"].T, w.get(f"{name}/bias"))


def norm(w: Weights, name: str, x: Tensor, epsilon: float = 1e-6) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], w[f"{name}/gamma"], w[f"{name}/beta"], epsilon)


def within(w: Weights, prefix: str) -> Weights:
    return {name.removeprefix(prefix): value for name, value in w.items() if name.startswith(prefix)}


def attend(query: Tensor, key: Tensor, value: Tensor, tokens: Tokens) -> Tensor:
    """Attention within each sequence, on `[tokens, heads, size]`."""
    if query.is_cuda:
        from torch.nn.attention.varlen import varlen_attn

        return varlen_attn(query, key, value, tokens.bounds, tokens.bounds, tokens.longest, tokens.longest)
    sequences = zip(*(each.transpose(0, 1).split(tokens.bounds.diff().tolist(), 1) for each in (query, key, value)), strict=True)
    return torch.cat([functional.scaled_dot_product_attention(*each) for each in sequences], 1).transpose(0, 1)


def before_attention(w: Weights, x: Tensor, heads: int, items: Tensor | None, bias: Tensor | None) -> list[Tensor]:
    """Queries, keys and values. Flash attention takes no bias, so that across items becomes more features of them."""
    query, key, value = dense(w, "to_query_key_value", x).unflatten(1, (3, heads, -1)).unbind(1)
    if items is None or bias is None:
        return [query, key, value]
    size, item = query.shape[-1], items[:, None].expand(-1, heads, -1)
    more = [-bias[:, None] * size**0.5 * item, item, 0 * item]
    query, key, value = (torch.cat([a, b.to(a.dtype)], -1) for a, b in zip((query, key, value), more, strict=True))
    return [query * (query.shape[-1] / size) ** 0.5, key, value]


def after_attention(w: Weights, x: Tensor, attended: Tensor, approximate: str, dropout: float) -> Tensor:
    attended = attended[..., : x.shape[1] // attended.shape[1]].flatten(1)
    x = norm(w, "attention_norm", x + functional.dropout(dense(w, "to_output", attended), dropout), 1e-12)
    inner = functional.gelu(dense(w, "feed_forward/inner", x), approximate=approximate)
    return norm(w, "output_norm", x + functional.dropout(dense(w, "feed_forward/outer", inner), dropout), 1e-12)


class Network:
    """A joint pointer with a strays head, on ALBERT or on a BERT.

    Attributes:
        weights: By name. Those that training moves require gradients.
    """

    def __init__(self, file: Path, device: str) -> None:
        with zipfile.ZipFile(file) as archive:
            self._settings, stored = json.loads(archive.read("config.json"))["config"], read_weights(archive)
        assert isinstance(stored, dict)
        self.weights = {name: torch.tensor(weight.restore(), device=device) for name, weight in stored.items()}
        for name, weight in self.weights.items():
            weight.requires_grad_(name not in ("temperature", BACKBONE + "pieces"))
        self._bert, self._running = self._settings["backbone"]["config"], self._settings.get("running_positions", False)
        self._before, self._after = (
            torch.compile(step, dynamic=False, disable=device == "cpu") for step in (before_attention, after_attention)
        )

    def reader(self, masking: float = 0.0) -> Reader:
        config = self._settings["preprocessor"]["config"]
        arguments = {name: value for name, value in config.items() if name not in ("name", "trainable", "dtype")}
        if "vocabulary" in arguments:
            arguments["vocabulary"] = arguments["vocabulary"].split("\n")
        return Reader(open_tokenizer(arguments), self._running, masking)

    def read(self, tokens: Tokens, present: Tensor, ordered: Tensor, dropout: float | None = None) -> Read:
        """`dropout` is the encoder's rate in training, and None otherwise."""
        w, head_dropout = self.weights, 0.0 if dropout is None else self._settings["dropout"]
        (batch, n), device = present.shape, present.device
        own = torch.arange(MOST_ITEMS, device=device) == tokens.items[:, None]
        holders = torch.zeros(batch + 1, self._bert["vocabulary_size"], n, dtype=torch.bool, device=device)
        holders[tokens.paragraphs, tokens.ids, tokens.items] = torch.ones_like(tokens.ids, dtype=torch.bool)
        shared = (holders[tokens.paragraphs, tokens.ids] & ~own[:, :n]).float()  # [tokens, n]
        words = self._encode(tokens, own.float(), shared, dropout or 0.0)
        sentences, overlap = self._pool(words, tokens, shared, batch, head_dropout)
        for index in range(self._settings["depth"]):
            sentences = self._set_block(within(w, f"set_encoder/blocks/{index}/"), sentences, present, head_dropout)

        a, b, u, v = dense(w, "relations/to_roles", sentences).chunk(4, -1)
        summed = functional.gelu(a[:, :, None] + b[:, None] + dense(w, "relations/from_overlap", overlap))
        features = [summed, u[:, :, None] * v[:, None], sentences[:, :, None] * sentences[:, None]]
        pairs = functional.gelu(dense(w, "relations/to_pair", torch.cat(features, -1)))
        lead = dense(w, "relations/to_before", pairs)[..., 0]
        onward, backward = dense(w, "NeighbourLoss/to_scores", pairs).unbind(-1)
        neighbours = torch.stack([onward, backward.mT]).masked_fill(~ordered[:, None], RULED_OUT)
        score = self._pointer(sentences, pairs, lead - lead.mT, ordered)
        return Read(score, lead - lead.mT, neighbours, self._belonging(sentences, pairs, present))

    def _encode(self, tokens: Tokens, items: Tensor, shared: Tensor, dropout: float) -> Tensor:
        w, bert = within(self.weights, BACKBONE), self._bert
        counts = shared.sum(1, keepdim=True).clamp(max=3)
        marks = (counts == torch.arange(4, device=counts.device)).float() @ self.weights["encoder/marks"]
        x = w["pieces"][tokens.ids] + functional.embedding(tokens.positions, w["positions"]) + w["segment"]
        if bert.get("embedding"):
            x = dense(w, "projection", norm(w, "norm", x, 1e-12)) + marks
        else:
            x = norm(w, "norm", x + marks, 1e-12)
        approximate = "tanh" if bert.get("activation") == "gelu_tanh" else "none"
        biases = [None] * bert["depth"] if self._running else -2 + 40 * self.weights["encoder/bias_shift"]
        with torch.autocast("cuda", torch.bfloat16, enabled=x.is_cuda):
            for index, bias in enumerate(biases):
                block = within(w, f"blocks/{0 if bert.get('shared') else index}/")
                projected = self._before(block, x, bert["heads"], None if bias is None else items, bias)
                x = self._after(block, x, attend(*projected, tokens), approximate, dropout)
        return x

    def _pool(self, words: Tensor, tokens: Tokens, shared: Tensor, batch: int, dropout: float) -> tuple[Tensor, Tensor]:
        w, n = within(self.weights, "encoder/"), shared.shape[1]
        rows = tokens.paragraphs * n + tokens.items

        def by_item(values: Tensor) -> Tensor:
            return values.new_zeros((batch + 1) * n, *values.shape[1:]).index_add(0, rows, values)

        def unpadded(values: Tensor) -> Tensor:
            return values.unflatten(0, (batch + 1, n))[:batch]

        weights = dense(w, "to_weights", words).clamp(-40, 40).exp()
        weights = weights / by_item(weights).index_select(0, rows)
        means = (weights[..., None] * words.unflatten(1, (weights.shape[1], -1))).flatten(1)
        opening = words * (tokens.places == int(self._running))[:, None]
        pooled = functional.dropout(unpadded(torch.cat([by_item(opening), by_item(means)], 1)), dropout)
        shares = shared / shared.sum(1, keepdim=True).clamp(min=1)
        found = unpadded(by_item(shares[..., None] * dense(w, "to_evidence", words).relu()[:, None])).log1p()
        return norm(w, "norm", dense(w, "projection", pooled)), torch.cat([found, found.transpose(1, 2)], -1)

    def _set_block(self, w: Weights, x: Tensor, present: Tensor, dropout: float) -> Tensor:
        projected = [dense(w, "attention/to_query", x), *dense(w, "attention/to_key_value", x).chunk(2, -1)]
        query, key, value = (each.unflatten(2, (self._settings["heads"], -1)).transpose(1, 2) for each in projected)
        scores = (query @ key.mT * query.shape[-1] ** -0.5).masked_fill(~present[:, None, None], RULED_OUT)
        mixed = (functional.dropout(scores.softmax(-1), dropout) @ value).transpose(1, 2).flatten(2)
        x = norm(w, "norms/0", x + dense(w, "attention/to_output", mixed))
        return norm(w, "norms/1", x + dense(w, "feed_forward/outer", functional.gelu(dense(w, "feed_forward/inner", x))))

    def _pointer(
        self, sentences: Tensor, pairs: Tensor, before: Tensor, ordered: Tensor
    ) -> Callable[[Tensor, Tensor], Tensor]:
        w = within(self.weights, "pointer/")
        relevance, if_remaining, if_placed, if_last = dense(w, "from_pair", pairs).chunk(4, -1)
        shares = relevance.masked_fill(~ordered[..., None, None], RULED_OUT).softmax(1)
        start = dense(w, "from_sentence", sentences) + (shares * if_remaining).sum(1)
        changes = torch.cat([shares * if_placed, if_last], 1).flatten(2)

        def score(previous: Tensor, placed: Tensor) -> Tensor:
            remaining = ordered[:, None] * (1 - placed)
            done, left = placed.sum(-1, keepdim=True), remaining.sum(-1, keepdim=True)
            progress = dense(w, "from_progress", torch.cat([1 / (1 + done), 1 / (1 + left), done / (done + left)], -1))
            changed = (torch.cat([placed, previous], -1) @ changes).unflatten(2, start.shape[1:])
            scores = dense(w, "to_score", functional.gelu(start[:, None] + changed + progress[:, :, None]))[..., 0]
            return (scores - remaining @ functional.softplus(before)).masked_fill(remaining == 0, RULED_OUT)

        return score

    def _belonging(self, sentences: Tensor, pairs: Tensor, present: Tensor) -> Tensor:
        others = (present[:, None] & ~torch.eye(present.shape[1], dtype=torch.bool, device=present.device))[..., None]
        links = torch.cat([pairs, pairs.transpose(1, 2)], -1)
        strongest, mean = links.masked_fill(~others, -1).amax(2), (others * links).sum(2) / others.sum(2).clamp(min=1)
        hidden = functional.gelu(dense(self.weights, "belonging/to_hidden", torch.cat([sentences, strongest, mean], -1)))
        return dense(self.weights, "belonging/to_odds", hidden)[..., 0]
