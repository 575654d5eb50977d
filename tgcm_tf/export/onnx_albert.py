"""`layers.Albert` as ONNX nodes, for one pair of sentences read both ways round."""

import numpy as np

from tgcm_tf.layers import Albert
from tgcm_tf.layers.albert import LOUD_UNITS
from tgcm_tf.runtime.builder import FUSED, INT64, GraphBuilder


def read_both_ways(graph: GraphBuilder, albert: Albert, name: str, first: str, second: str) -> str:
    """The features, `float[2, width]`, of `first` then `second` and of the reverse. Each is `int64[tokens]`.

    The two readings have one length, so neither needs padding or a mask.
    """
    op, epsilon = graph.op, albert.norm.epsilon

    def stacked(one: str, other: str) -> str:
        return op("Concat", op("Unsqueeze", one, [0]), op("Unsqueeze", other, [0]), axis=0)

    joined = (op("Concat", a, op("Slice", b, [1], [2**31]), axis=0) for a, b in ((first, second), (second, first)))
    ids = stacked(*joined)
    positions = op("Range", 0, op("Squeeze", op("Shape", ids, start=1)), 1)
    segments = op("Cast", op("GreaterOrEqual", positions, stacked(op("Shape", first), op("Shape", second))), to=INT64)
    tables = {"pieces": ids, "positions": positions, "segments": segments}
    x = op("Sum", *(graph.rows(f"{name}/{table}", rows) for table, rows in tables.items()))
    x = graph.dense(graph.norm(x, f"{name}/norm", epsilon), f"{name}/projection")

    # A loop, so that the block's weights are held once and stay in the processor's cache.
    x = graph.loop(albert.depth, x, lambda _, x: _block(graph, albert, f"{name}/block", x))
    return op("Gather", x, 0, axis=1)


def _block(graph: GraphBuilder, albert: Albert, name: str, x: str) -> str:
    op, epsilon = graph.op, albert.norm.epsilon
    thirds = [np.s_[:, part * albert.width : (part + 1) * albert.width] for part in range(3)]
    projected = graph.products_by_token(x, f"{name}/to_query_key_value/kernel", thirds)
    bias = graph.weight(f"{name}/to_query_key_value/bias")
    mixed = op("MultiHeadAttention", *projected, bias, num_heads=albert.heads, domain=FUSED)
    (attended,) = graph.products_by_token(mixed, f"{name}/to_output/kernel")
    x = graph.norm(op("Add", attended, graph.weight(f"{name}/to_output/bias")), f"{name}/attention_norm", epsilon, x)

    inner, outer = f"{name}/feed_forward/inner", f"{name}/feed_forward/outer"
    loud, quiet = np.s_[:LOUD_UNITS], np.s_[LOUD_UNITS:]
    units = graph.products_by_token(x, f"{inner}/kernel", [np.s_[:, loud], np.s_[:, quiet]])
    biases = (graph.part(graph.weight(f"{inner}/bias"), (part,)) for part in (loud, quiet))
    units = [op("FastGelu", *each, domain=FUSED) for each in zip(units, biases, strict=True)]
    exact = op("MatMul", units[0], graph.part(graph.weight(f"{outer}/kernel"), (loud,)))
    (rounded,) = graph.products_by_token(units[1], f"{outer}/kernel", [np.s_[quiet, :]])
    fed = op("Add", op("Add", exact, graph.weight(f"{outer}/bias")), rounded)
    return graph.norm(fed, f"{name}/output_norm", epsilon, x)
