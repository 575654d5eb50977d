"""Run by the export tests in a fresh process: answers batches of rows with a SavedModel's `serving_default`."""

import json
import sys


def main():
    for name in ("tgcm_tf", "gensim", "nltk"):
        sys.modules[name] = None  # makes importing it fail
    import tensorflow as tf
    import tensorflow_text  # noqa: F401 (registers the ops that a server links)

    answers = []
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        signature = tf.compat.v1.saved_model.loader.load(session, ["serve"], sys.argv[1]).signature_def[
            "serving_default"
        ]
        fetches = {name: tensor.name for name, tensor in signature.outputs.items()}
        for batch in json.load(sys.stdin):
            rows = [row.encode(errors="surrogateescape") for row in batch]
            outputs = session.run(fetches, {signature.inputs["text"].name: rows})
            answers.append({name: array.tolist() for name, array in outputs.items()})
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
