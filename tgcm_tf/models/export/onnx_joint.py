"""The joint pointer as two ONNX graphs for one paragraph: its encoder, and a decoding step."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx

from tgcm_tf.layers.encoder.outliers import SAMPLE_TEXT
from tgcm_tf.layers.joint.relations import Tables
from tgcm_tf.models.export.onnx_bert import encode_tokens
from tgcm_tf.models.export.onnx_layers import onnx_layer
from tgcm_tf.models.export.onnx_tokens import OnnxTokens
from tgcm_tf.onnx_engine.about import About, AboutPart
from tgcm_tf.onnx_engine.graph.builder import BOOL, GraphBuilder, members
from tgcm_tf.onnx_engine.graph.tensor import Tensor
from tgcm_tf.storage.quantization import StoredWeight


def joint_graph(model: Any, weights: Mapping[str, StoredWeight], embed: bool, **parts: Any) -> onnx.ModelProto:
    """The encoder of a `JointPointer`, with all else that the ONNX engine needs in its metadata.

    Args:
        weights: The model's `stored_weights`.
        embed: Whether the graph holds them. Otherwise it names the members of a compact file that do.
        parts: Its `judge` or `partner`, for `About`.
    """
    return _pointer_graph(model, model, weights, embed, temperature=float(model.temperature.numpy()), **parts)


def ensemble_graph(model: Any, weights: Mapping[str, StoredWeight], embed: bool) -> onnx.ModelProto:
    """The `joint_graph` of an `EnsemblePointer`, with the partner's graphs in its metadata."""
    graph = _pointer_graph(model.partner, model, weights, embed, temperature=1.0)
    partner = AboutPart(graph.SerializeToString(), members(graph), mixing_weights(model.partner))
    return joint_graph(model, weights, embed, partner=partner)


def mixing_weights(layer: Any) -> dict[str, Any]:
    """The mixing weights of a judge or a partner, for the metadata."""
    return {"order": layer.order_weights.numpy().tolist(), "belonging": layer.belonging_weights.numpy().tolist()}


def _pointer_graph(
    pointer: Any, model: Any, weights: Mapping[str, StoredWeight], embed: bool, **fields: Any
) -> onnx.ModelProto:
    """The graph of the `PointerLayers` that are `model` or a part of it. `fields` are `About`'s."""
    width = pointer.settings.pair_width
    shapes = {"start": ["n", width], "changes": ["twice_n", "n_times_width"], "ahead": ["n", "n"]}
    graph = _encoder(onnx_layer(pointer, model, weights, embed), shapes)
    step = _step(onnx_layer(pointer.pointer, model, weights, embed=True), shapes).SerializeToString()
    fields |= {"english": pointer.settings.english, "stray_share": pointer.settings.strays}
    about = About(pointer.name, tokenizer=pointer.preprocessor.tokenizer_arguments(), step=step, **fields)
    onnx.helper.set_model_props(graph, about.to_metadata())
    return graph


def _encoder(network: Any, shapes: dict[str, Any]) -> onnx.ModelProto:
    graph, encoder, running = network.graph, network.encoder, network.encoder.running_positions
    token_ids = Tensor.input(graph, "token_ids", "int64", "n", "tokens")
    tokens = OnnxTokens(token_ids, encoder.backbone.max_positions if running else None)
    sample = network.layer.preprocessor([SAMPLE_TEXT.replace("\n", " ")])["token_ids"][0, 0]
    bias = None if running else np.array(encoder.bias, float)
    words = encode_tokens(encoder.backbone, tokens, encoder.mark(tokens), bias, sample)
    pooled, overlap, attention = encoder.pool(words, tokens)
    memory = network.to_memory(*network.relate(pooled, overlap, _no_padding(graph)))
    outputs = {name: (getattr(memory["tables"], name), shape) for name, shape in shapes.items()}
    outputs["encoder_attention"] = attention, ["n", encoder.heads, "tokens"]
    outputs["sentence_vectors"] = memory["sentences"], ["n", encoder.width]
    if "belonging" in memory:
        outputs["belonging"] = memory["belonging"], ["n"]
    return graph.finish("encoder", outputs)


def _step(pointer: Any, shapes: dict[str, Any]) -> onnx.ModelProto:
    graph = pointer.graph
    tables = Tables(**{name: Tensor.input(graph, name, "float32", *shape) for name, shape in shapes.items()})
    previous = Tensor.input(graph, "previous", "int64", "hypotheses")
    placed = Tensor.input(graph, "placed", "bool", "hypotheses", "n")
    scores = pointer.score(tables, _no_padding(graph), previous, placed)
    return graph.finish("step", {"scores": (scores, ["hypotheses", "n"])})


def _no_padding(graph: GraphBuilder) -> Tensor:
    """A `sentence_mask` that broadcasts True to every sentence."""
    return Tensor(graph, lambda: graph.op("Cast", [1], to=BOOL), 1, "bool")
