"""The SavedModel's signatures: `serving_default`, `beam_search`, `score` and `embed`."""

from typing import Any

import tensorflow as tf

from tgcm_tf.core.results import coherence
from tgcm_tf.decoding.graphs import TEXT, Outputs, embed_text, order_text, score_text
from tgcm_tf.decoding.interface import TextDecoder
from tgcm_tf.models.export.rows import Blank, answer_rows

_PINS = [tf.TensorSpec([None], tf.int32, name=name) for name in ("first", "last")]
_SHORTENED = {"shortened": Blank(False)}


def trace_signatures(model: TextDecoder, beam: int, aim: str) -> dict[str, Any]:
    """The concrete functions by name. `beam` and `aim` are those of `beam_search`."""

    @tf.function(autograph=False)  # so that two signatures share one trace
    def order(text: tf.Tensor, pins: tf.Tensor, width: tf.Tensor) -> Outputs:
        def best(text: tf.Tensor, pins: tf.Tensor) -> Outputs:
            found = order_text(model, text, width, pins, aim)
            return {
                "order": found["orders"][:, 0],
                "log_prob": found["log_probs"][:, 0],
                "shortened": found["shortened"],
            }

        return answer_rows(best, {"order": Blank(-1, [None]), "log_prob": Blank(0.0), **_SHORTENED}, text, pins)

    def serving_default(text: tf.Tensor) -> Outputs:
        return order(text, tf.fill([tf.size(text), 2], -1), tf.constant(1))

    def beam_search(text: tf.Tensor, first: tf.Tensor, last: tf.Tensor) -> Outputs:
        return order(text, tf.stack([first, last], axis=1), tf.constant(beam))

    def score(text: tf.Tensor) -> Outputs:
        def as_given(text: tf.Tensor) -> Outputs:
            scored = score_text(model, text)
            flows = {"flow": scored["flows"][:, 0]} if model.stray_share else {}
            return {**scored, **flows, "log_steps": scored["log_steps"][:, 0]}

        blanks = {"belonging": Blank(0.0, [None]), "flow": Blank(0.0)} if model.stray_share else {}
        outputs = answer_rows(as_given, {"log_steps": Blank(0.0, [None]), **blanks, **_SHORTENED}, text)
        logs, count = outputs.pop("log_steps"), outputs["num_sentences"]
        log_prob = tf.reduce_sum(logs, axis=1)
        mean = tf.where(count > 0, coherence(log_prob, tf.cast(count, tf.float32), tf), 0.0)
        real = tf.sequence_mask(count, tf.shape(logs)[1], tf.float32)
        if (belonging := outputs.pop("belonging", None)) is not None:
            outputs["belongs"] = real * tf.where(count[:, None] > 1, tf.sigmoid(belonging), 1.0)
        return {**outputs, "log_prob": log_prob, "coherence": mean, "steps": real * tf.exp(logs)}

    def embed(text: tf.Tensor) -> Outputs:
        width = model.settings.width
        blanks = {"sentence_vectors": Blank(0.0, [None, width]), "paragraph_vector": Blank(0.0, [width])}
        return answer_rows(lambda text: embed_text(model, text), blanks | _SHORTENED, text, allow_prose=True)

    inputs = {serving_default: [TEXT], beam_search: [TEXT, *_PINS], score: [TEXT], embed: [TEXT]}
    return {
        function.__name__: tf.function(function, specs, autograph=False).get_concrete_function()
        for function, specs in inputs.items()
    }
