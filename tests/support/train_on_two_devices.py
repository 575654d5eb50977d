"""Run in a process of its own, since devices and strategies cannot be undone: trains on one device and on two.

It prints the differences between the two trainings, and, given a folder, the orders of an export from the scope.
"""

import json
import sys

import numpy as np
import tensorflow as tf

import quick


def main(network, folder=None):
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    quick.prepare()
    import toy
    from tgcm_tf.core.paragraphs import as_text

    # Batches of 5, 5, 5 and 1: each splits unevenly, and the last leaves a replica with nothing.
    train, valid = toy.corpus(16), toy.corpus(8, seed=1)
    options = {"validation_data": valid, "validation_beam": 1, "epochs": 2, "batch_size": 5, "seed": 0, "verbose": 0}
    changes = toy.without_dropout(network) | ({"frozen_epochs": 1} if network.startswith("conditional") else {})
    single = toy.NETWORKS[network](train, **changes)
    start = single.get_weights()
    with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
        mirrored = toy.NETWORKS[network](train, **changes)
        mirrored.set_weights(start)
        theirs = mirrored.fit(train, **options).history
        export = folder and mirrored.export(folder)
    ours = single.fit(train, **options).history

    def distance(weights):
        return float(np.linalg.norm(np.concatenate([np.ravel(a - b) for a, b in zip(weights, end, strict=True)])))

    end = single.get_weights()
    report = {"moved": distance(start), "apart": distance(mirrored.get_weights()), "logs": [ours, theirs]}
    if export:
        served = tf.saved_model.load(str(export)).signatures["serving_default"](
            text=tf.constant(list(map(as_text, valid)))
        )
        report["orders"] = [served["order"].numpy().tolist(), single.predict(valid, beam=1).tolist()]
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
