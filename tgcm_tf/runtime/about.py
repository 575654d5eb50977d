"""What an ONNX graph of this package carries in its metadata, beside the encoder that it is."""

import base64
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from tgcm_tf.core.checks import check_format_version
from tgcm_tf.runtime.byte_pairs import BytePairTokenizer
from tgcm_tf.runtime.tokenizer import Tokenizer
from tgcm_tf.runtime.word_pieces import WordPieceTokenizer

FORMAT_VERSION = 2  # which adds fields that have defaults

_KEY = "tgcm"


class AboutJudge(NamedTuple):
    """A judge of pairs.

    Attributes:
        graph: Serialised. From `first` and `second`, `int64[tokens]`, it gives `verdicts`, `float[2, kinds]`.
        members: Those of a compact file that the graph names and does not hold.
        tokenizer: The arguments of `SentencePieceTokenizer`.
        weights: The fields of `PairWeights`.
    """

    graph: bytes
    members: list[str]
    tokenizer: dict[str, Any]
    weights: dict[str, Any]


class About(NamedTuple):
    """The rest of a model.

    Attributes:
        network: The model's name.
        temperature: What divides the logits wherever a probability is reported or searched.
        tokenizer: The arguments of a `Tokenizer`, whose names tell which.
        step: The serialised graph of a decoding step. It takes some of the encoder's outputs by name, `previous`,
            `int64[hypotheses]`, and `placed`, `bool[hypotheses, n]`, and gives `scores`, `float[hypotheses, n]`.
        english: Whether it knows only English.
        judge: Of a `JudgedPointer`.
    """

    network: str
    temperature: float
    tokenizer: dict[str, Any]
    step: bytes
    english: bool = False
    judge: AboutJudge | None = None

    def open_tokenizer(self) -> Tokenizer:
        if "pieces" in self.tokenizer:
            from tgcm_tf.runtime.sentence_pieces import SentencePieceTokenizer  # the others start sooner without

            return SentencePieceTokenizer(**self.tokenizer)
        return (BytePairTokenizer if "merges" in self.tokenizer else WordPieceTokenizer)(**self.tokenizer)

    def to_metadata(self) -> dict[str, str]:
        """The entries for the graph's `metadata_props`."""
        fields = {**self._asdict(), "step": base64.b64encode(self.step).decode()}
        if self.judge:
            fields["judge"] = {**self.judge._asdict(), "graph": base64.b64encode(self.judge.graph).decode()}
        return {_KEY: json.dumps({"format_version": FORMAT_VERSION, **fields}, separators=(",", ":"))}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], what: str) -> "About":
        """Refuses another program's graph, and one from a newer release."""
        fields = json.loads(metadata.get(_KEY, "{}"))
        check_format_version(fields.pop("format_version", None), FORMAT_VERSION, what)
        if judge := fields.get("judge"):
            fields["judge"] = AboutJudge(**{**judge, "graph": base64.b64decode(judge["graph"])})
        return cls(**{**fields, "step": base64.b64decode(fields["step"])})
