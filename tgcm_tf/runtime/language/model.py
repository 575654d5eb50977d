"""A causal language model that scores the orders of a paragraph."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import tokenizers

from tgcm_tf.core.caller import stop_if_abandoned
from tgcm_tf.core.checkpoint import Checkpoint
from tgcm_tf.core.errors import InputError, ModelError, TgcmError
from tgcm_tf.core.files import StrPath
from tgcm_tf.runtime.language.graphs import FAMILIES, Config, Family, open_graphs
from tgcm_tf.runtime.language.trees import Tokens, Tree, grow_trees
from tgcm_tf.runtime.tokenizer import cleaned

# A long paragraph is read this many sentences at a time, each stretch after the last sentence of the one before.
_STRETCH = 7
_SENTENCE_TOKENS = 96  # a longer sentence is read at its start and its end
_TREE_TOKENS = 512  # attention grows with their square
_HEAD_ROWS = 128  # each has a score for every token of the vocabulary


class CausalModel:
    """The `LanguageModel` of a Llama or a GPT-2, with weights in 8 bits. It runs no code from the model's files.

    Args:
        source: A folder, or `OWNER/MODEL` or `OWNER/MODEL@REVISION` on Hugging Face. It needs `config.json`,
            `tokenizer.json` and `model.safetensors`.
    """

    def __init__(self, source: StrPath) -> None:
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"Expected a language model's name or folder, got a {type(source).__name__}.")
        checkpoint = Checkpoint(os.fspath(source), "the language model", "use the preset careful, which needs none")
        try:
            config = checkpoint.settings("config.json", needed=True)
            family = _family(config, source)  # before the wait for the weights
            tokenizer: Any = tokenizers.Tokenizer.from_file(str(checkpoint.need("tokenizer.json")))
            self._encode = (tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer).encode
            self._start = int(config["bos_token_id"])
            positions = config.get("n_positions") or config["max_position_embeddings"]
            self._half = min(_SENTENCE_TOKENS, (positions - 2) // (_STRETCH + 1)) // 2
            # NumPy knows bfloat16 once `onnx` is imported.
            self._body, self._head = open_graphs(family, config, checkpoint.tensors())
        except TgcmError:
            raise
        except Exception as error:  # the readers' errors have no base class of their own
            cause = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
            raise ModelError(f"{source}: not a whole language model ({cause}).") from error

    def log_probs(self, sentences: list[str], orders: Sequence[Sequence[int]], threads: int) -> np.ndarray:
        """The log-probability of the text that each order makes."""
        opening, following = ([self._ids(space + cleaned(s)) for s in sentences] for space in ("", " "))

        def stretches(order: Sequence[int]) -> Iterator[tuple[Tokens, int]]:
            """Each one's tokens, and how many of them only lead in."""
            for at in range(0, max(len(order) - 1, 1), _STRETCH):
                lead = (self._start, *opening[order[at]])
                rest = chain.from_iterable(following[index] for index in order[at + 1 : at + 1 + _STRETCH])
                yield (*lead, *rest), len(lead) if at else 1

        texts, logs = [list(stretches(order)) for order in orders], {}
        for tree in grow_trees((tokens for text in texts for tokens, _ in text), _TREE_TOKENS):
            stop_if_abandoned()
            by_node = self._read(tree, threads)
            logs.update({tokens: by_node[nodes] for tokens, nodes in tree.nodes.items()})
        return np.array([sum(logs[tokens][lead:].sum() for tokens, lead in text) for text in texts])

    def _ids(self, text: str) -> list[int]:
        ids = list(self._encode(text, add_special_tokens=False).ids)
        return ids if len(ids) <= 2 * self._half else ids[: self._half] + ids[-self._half :]

    def _read(self, tree: Tree, threads: int) -> np.ndarray:
        """Each node's log-probability after its ancestors. The root's is 0."""
        ids, parents = np.array(tree.ids, np.int64), np.array(tree.parents)
        feed = {"ids": ids, "positions": np.array(tree.positions, np.int64), "bias": tree.bias()}
        (vectors,), logs = self._body.on(threads).run(None, feed), np.zeros(len(ids))
        for start in range(1, len(ids), _HEAD_ROWS):
            nodes = slice(start, start + _HEAD_ROWS)
            (chances,) = self._head.on(threads).run(None, {"vectors": vectors[parents[nodes]]})
            logs[nodes] = chances[range(len(chances)), ids[nodes]]
        return logs


def _family(config: Config, source: StrPath) -> Family:
    if (kind := config.get("model_type")) not in FAMILIES:
        raise ModelError(
            f"{source} is of the type {kind}. Choose a language model of the type {' or '.join(FAMILIES)}."
        )
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    settings = {**config, "rope_type": rope.get("rope_type") or rope.get("type") or "default"}
    for name, needed in FAMILIES[kind].needs.items():
        if settings.get(name, needed) != needed:
            raise ModelError(f"{source} has {name}={settings[name]}. Choose a language model with {name}={needed}.")
    return FAMILIES[kind]
