"""PyTorch's side of the benchmarks: an encoder of the same size, on the same tokens, with nothing after it."""

from collections.abc import Callable, Sequence
from typing import Any

import timings

Batch = Sequence[Sequence[list[int]]]  # of `(ids, positions)`

_BATCH_TOKENS = (512, 1024, 2048, 4096)


def _encoder(sizes: dict[str, int]) -> tuple[Any, Callable[[Batch], Any]]:
    """A BERT or, if the sizes have no `heads`, a BiLSTM, with frozen embeddings. Also what calls it on a batch."""
    import torch
    from torch.nn.utils import rnn

    torch.set_flush_denormal(True)  # as TensorFlow does

    def padded(batch: Batch) -> list[Any]:
        return [rnn.pad_sequence(list(map(torch.tensor, each)), batch_first=True) for each in zip(*batch, strict=True)]

    if "heads" not in sizes:
        words = torch.nn.Embedding(sizes["vocabulary_size"], sizes["word_width"]).requires_grad_(False)
        lstm = torch.nn.LSTM(sizes["word_width"], sizes["width"], bidirectional=True)

        def read(batch: Batch) -> Any:
            lengths = [len(ids) for ids, _ in batch]
            packed = rnn.pack_padded_sequence(words(padded(batch)[0]), lengths, batch_first=True, enforce_sorted=False)
            return lstm(packed)[0].data

        return lstm, read

    from transformers import AlbertConfig, AlbertModel, BertConfig, BertModel

    shape = sizes["vocabulary_size"], sizes["width"], sizes["depth"], sizes["heads"], sizes["hidden"]
    names = "vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"
    network, config = (AlbertModel, AlbertConfig) if sizes["shared"] else (BertModel, BertConfig)
    no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    bert = network(config(**dict(zip(names, shape, strict=True)), **no_dropout), add_pooling_layer=False)
    bert.embeddings.word_embeddings.requires_grad_(False)

    def encode(batch: Batch) -> Any:
        ids, positions = padded(batch)
        inputs = {"position_ids": positions, "attention_mask": ids > 0, "token_type_ids": torch.zeros_like(ids)}
        return bert(input_ids=ids, **inputs).last_hidden_state

    return bert, encode


def inference(sizes: dict[str, int], sequences: Batch, callers: int = 1) -> float:
    """The seconds that the encoder takes for the sequences, sorted by length and at its best batch size."""
    import torch

    torch.set_num_threads(timings.CORES // callers)
    module, encode = _encoder(sizes)
    module.eval()
    ordered = sorted(sequences, key=lambda sequence: -len(sequence[0]))

    def timed(sequences: Batch, batch_tokens: int) -> float:
        batches, start = [], 0
        while start < len(sequences):
            batches.append(sequences[start : (start := start + max(1, batch_tokens // len(sequences[start][0])))])
        return timings.seconds(lambda: timings.on_threads(torch.inference_mode()(encode), batches, callers))

    timed(ordered[::20], _BATCH_TOKENS[0])
    return timed(ordered, min(_BATCH_TOKENS, key=lambda size: timed(ordered[:: timings.WARM_UP], size)))


def training(sizes: dict[str, int], batches: Sequence[Batch], untimed: int) -> float:
    """The seconds of a plain loop, with AdamW and clipping, over the batches after the first `untimed`."""
    import torch

    torch.set_num_threads(timings.CORES)
    module, encode = _encoder(sizes)
    weights = [weight for weight in module.train().parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, 1e-4)

    def train(batches: Sequence[Batch]) -> None:
        for batch in batches:
            optimizer.zero_grad()
            encode(batch)[..., 0].square().mean().backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()

    train(batches[:untimed])
    return timings.seconds(lambda: train(batches[untimed:]))
