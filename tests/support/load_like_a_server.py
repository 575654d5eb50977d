"""Run in a fresh process: answers requests with a SavedModel, and lists the ops in it that TensorFlow alone lacks.

Standard input is a JSON list of `[signature, inputs]`.
"""

import json
import sys
from pathlib import Path


def main():
    for name in ("tgcm_tf", "gensim", "nltk"):
        sys.modules[name] = None  # makes importing it fail
    import tensorflow as tf
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    (stored,) = SavedModel.FromString(Path(sys.argv[1], "saved_model.pb").read_bytes()).meta_graphs
    functions = stored.graph_def.library.function
    nodes = [*stored.graph_def.node, *(node for function in functions for node in function.node_def)]
    ops = {node.op for node in nodes} - {function.signature.name for function in functions}
    report = {
        "ops": sorted(ops),
        "other_ops": sorted(ops - set(dir(tf.raw_ops))),
        "attributes": sorted({name for holder in (*nodes, *functions) for name in holder.attr}),
        "devices": sorted({node.device for node in nodes}),
        "answers": [],
    }
    import tensorflow_text  # noqa: F401 (registers the ops that a server links)

    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        signatures = tf.compat.v1.saved_model.loader.load(session, ["serve"], sys.argv[1]).signature_def
        for name, inputs in json.load(sys.stdin):
            inputs["text"] = [row.encode(errors="surrogateescape") for row in inputs["text"]]
            feeds = {signatures[name].inputs[key].name: value for key, value in inputs.items()}
            outputs = session.run({key: tensor.name for key, tensor in signatures[name].outputs.items()}, feeds)
            report["answers"].append({key: array.tolist() for key, array in outputs.items()})
    json.dump(report, sys.stdout)


if __name__ == "__main__":
    main()
