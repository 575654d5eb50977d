"""`layers.Bert` as ONNX nodes, for one paragraph."""

from typing import NamedTuple

import numpy as np

from tgcm_tf.layers import Bert
from tgcm_tf.runtime.builder import FUSED, GraphBuilder

_SENTENCES_AT_ONCE = 16
_ACTIVATIONS = {"gelu": ("Gelu", FUSED), "gelu_tanh": ("FastGelu", FUSED), "relu": ("Relu", "")}


class Tokens(NamedTuple):
    """A paragraph's tokens, as tensors with a row for each.

    Attributes:
        ids, positions, sentences: `int64[tokens]`. Positions count from 0 in each sentence.
        own: `float[tokens, n]`, which is 1 at the token's sentence.
        marks: `float[tokens, width]`, added to the embeddings.
    """

    ids: str
    positions: str
    sentences: str
    own: str
    marks: str


def encode_tokens(graph: GraphBuilder, bert: Bert, name: str, tokens: Tokens, bias: np.ndarray) -> str:
    """The vectors, `float[tokens, width]`, of tokens that come sentence after sentence.

    Args:
        name: That of `bert` among the graph's weights.
        bias: `float[depth, heads]`, added to the attention between tokens of different sentences.
    """
    op, epsilon = graph.op, bert.norm.epsilon
    arranged, sizes = _ends_first(graph, tokens.positions)
    tokens = Tokens(*(op("Gather", each, arranged) for each in tokens))
    embedded = graph.rows(f"{name}/pieces", tokens.ids), graph.rows(f"{name}/positions", tokens.positions)
    segment = graph.weight(f"{name}/segment")
    if bert.projection:
        x = graph.dense(graph.norm(op("Sum", *embedded, segment), f"{name}/norm", epsilon), f"{name}/projection")
        x = op("Add", x, tokens.marks)
    else:
        x = graph.norm(op("Sum", *embedded, segment, tokens.marks), f"{name}/norm", epsilon)
    for index in range(bert.depth):
        block = f"{name}/blocks/{0 if bert.shared else index}"
        projected = graph.dense_in_8_bits(x, f"{block}/to_query_key_value", parts=3)
        (attended,) = graph.dense_in_8_bits(_attend(graph, bert, projected, tokens, bias[index]), f"{block}/to_output")
        x = graph.norm(attended, f"{block}/attention_norm", epsilon, plus=x)
        fed = [_feed_forward(graph, bert, f"{block}/feed_forward", group) for group in op("Split", x, sizes, outputs=2)]
        x = graph.norm(op("Concat", *fed, axis=0), f"{block}/output_norm", epsilon, plus=x)
    return op("ScatterND", x, op("Unsqueeze", arranged, [1]), x)


def _ends_first(graph: GraphBuilder, positions: str) -> tuple[str, str]:
    """The indices of every `[CLS]` and `[SEP]` and then of the words, and the sizes of those two groups.

    Inside a feed-forward layer, those two tokens have features several times as large as any word's. With an 8-bit
    scale of their own, they leave the words finer steps.
    """
    op = graph.op
    following = op("Pad", op("Slice", positions, [1], [2**31]), [0, 1])
    is_word = op("Greater", op("Min", positions, following), 0)
    groups = [op("Squeeze", op("NonZero", flags), [0]) for flags in (op("Not", is_word), is_word)]
    return op("Concat", *groups, axis=0), op("Concat", *(op("Shape", group) for group in groups), axis=0)


def _feed_forward(graph: GraphBuilder, bert: Bert, name: str, x: str) -> str:
    (inner,) = graph.dense_in_8_bits(x, f"{name}/inner")
    kind, domain = _ACTIVATIONS[bert.activation]
    units = graph.op(kind, inner, domain=domain)
    return graph.dense(units, f"{name}/outer") if bert.loud else graph.dense_in_8_bits(units, f"{name}/outer")[0]


def _attend(graph: GraphBuilder, bert: Bert, projected: list[str], tokens: Tokens, bias: np.ndarray) -> str:
    """Fused attention, which never holds all the scores at once unless it is given a bias.

    So the bias becomes further features of the queries and keys, one for each sentence: to a softmax, raising the
    scores inside a sentence is the same as lowering those across. In a long paragraph, queries go a few sentences at
    a time, which keeps those features few.
    """
    op, size = graph.op, bert.width // bert.heads
    queries, keys, values = projected[0], projected[1], op("Unsqueeze", projected[2], [0])
    n = op("Shape", tokens.own, start=1)
    features = op("EyeLike", op("ConstantOfShape", op("Concat", n, n, axis=0)))  # [n, n]

    def with_features(x: str, sentences: str, table: str, weights: np.ndarray) -> str:
        added = op("Gather", op("Mul", op("Unsqueeze", table, [1]), weights[:, None]), sentences)
        joined = op("Concat", op("Reshape", x, [0, bert.heads, size]), added, axis=-1)
        return op("Unsqueeze", op("Flatten", joined), [0])

    def attend(asking: str, sentences: str, table: str) -> str:
        raised = with_features(asking, sentences, table, -bias * size**0.5)
        inputs = raised, with_features(keys, tokens.sentences, table, np.ones(bert.heads)), values
        return op("MultiHeadAttention", *inputs, num_heads=bert.heads, scale=size**-0.5, domain=FUSED)

    def attend_some(turn: str, attended: str) -> str:
        first = op("Mul", turn, [_SENTENCES_AT_ONCE])
        table = op("Slice", features, first, op("Add", first, [_SENTENCES_AT_ONCE]), [1])
        rows = op("Transpose", op("NonZero", op("Equal", op("Div", tokens.sentences, _SENTENCES_AT_ONCE), turn)))
        some = attend(op("GatherND", queries, rows), op("GatherND", tokens.sentences, rows), table)
        return op("ScatterND", attended, rows, op("Squeeze", some, [0]))

    turns = op("Div", op("Add", op("Squeeze", n), _SENTENCES_AT_ONCE - 1), _SENTENCES_AT_ONCE)
    attended = graph.choose(
        op("Equal", turns, 1),
        lambda: attend(queries, tokens.sentences, features),
        lambda: op("Unsqueeze", graph.loop(turns, queries, attend_some), [0]),
    )
    return op("Squeeze", attended, [0])
