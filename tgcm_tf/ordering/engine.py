"""The `Engine` protocol, which Keras, ONNX Runtime and the gRPC client implement: paragraphs in, arrays out."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from tgcm_tf.core.search import Search

# One paragraph's arrays by name. Sentences are numbered as the caller gave them, and an axis of sentences may be
# padded past the last. An engine that knows whether it cut a sentence says so in `shortened`.
Row = dict[str, Any]


class Question(NamedTuple):
    """A checked paragraph to order, and the indices of the sentences pinned at its ends, or -1 for free."""

    sentences: list[str]
    first: int
    last: int


class Engine(Protocol):
    """Runs a network: in Keras, in ONNX Runtime or on a server. Neither input order nor batch changes a row."""

    @property
    def read_ahead(self) -> int:
        """How many paragraphs of a stream it wants at once."""

    def search(self, questions: Sequence[Question], search: Search, batch_size: int | None) -> list[Row]:
        """The `orders` found, `int[hypotheses, n]` with the best first, and their `log_probs`, `float[hypotheses]`.

        Hypotheses that only fill the beam have a log-probability of minus infinity.
        """

    def assess(
        self, paragraphs: Sequence[list[str]], targets: Sequence[list[int]], search: Search, batch_size: int | None
    ) -> list[Row]:
        """The outputs of `search`, and the uncalibrated `logits`, `float[steps, n]`, along each target order.

        The candidates are in the target's order too, so the right pick at step k is candidate k.
        """

    def score(self, paragraphs: Sequence[list[str]], batch_size: int | None) -> list[Row]:
        """`log_steps`, `float[1, n]`: the log-probability of each step of the order given.

        A model that was trained for it adds `belonging`, `float[n]`, the log-odds that each sentence belongs,
        and `flows`, `float[1]`.
        """

    def score_orders(self, sentences: list[str], orders: list[list[int]]) -> Row:
        """The outputs of `score`, with `log_steps`, `float[orders, n]`, for several orders of one paragraph."""

    def embed(self, paragraphs: Sequence[list[str]], batch_size: int | None) -> list[Row]:
        """`sentence_vectors`, `float[n, width]`, and `paragraph_vector`, `float[width]`."""

    def inspect(self, sentences: list[str], order: list[int]) -> Row:
        """The arrays that `answers.as_explanation` reads, along `order`."""
