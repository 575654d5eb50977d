"""Several devices, several workers and mixed precision."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

import tgcm_tf
import toy
from tgcm_tf import InputError, runs
from tgcm_tf.core.paragraphs import as_text
from tgcm_tf.runs.checkpoint import load_checkpoint, read_progress
from tgcm_tf.runs.devices import describe_devices

SUPPORT = Path(toy.__file__).parent
NETWORKS = ["joint", "conditional-add", "tgcm"]


@pytest.mark.slow
@pytest.mark.parametrize("network", NETWORKS)
def test_two_devices_give_the_weights_of_one(network, tmp_path):
    exporting = [tmp_path / "1"] if network == "joint" else []
    command = [sys.executable, SUPPORT / "train_on_two_devices.py", network, *exporting]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    report = json.loads(process.stdout)
    # Where a gradient is only rounding error, as for attention's key bias, Adam and RMSProp magnify it.
    assert report["apart"] < 0.005 * report["moved"]
    ours, theirs = report["logs"]
    assert theirs == {name: pytest.approx(values, abs=1e-4) for name, values in ours.items()}
    if exporting:
        assert report["orders"][0] == report["orders"][1]


def start_workers(stack, folder, arguments):
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in (one, other)]}
    workers = []
    for index in range(2):
        env = {**os.environ, "TF_CONFIG": json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})}
        command = [sys.executable, SUPPORT / "train_as_worker.py", folder / f"report-{index}.json", *arguments]
        log = stack.enter_context((folder / f"log-{index}").open("a"))
        workers.append(stack.enter_context(subprocess.Popen(command, env=env, stdout=log, stderr=log)))
        stack.callback(workers[-1].kill)
    return workers


WORKER_SETTINGS = {"joint": {"pair_width": 8}, "conditional-add": {"lstm_width": 12}, "tgcm": {"topics": 4}}


@pytest.mark.slow
@pytest.mark.parametrize("network", NETWORKS)
def test_two_workers_resume_after_a_kill_and_end_with_the_weights_of_one_process(network, tmp_path, write_jsonl):
    backbone = None if network == "tgcm" else toy.backbone_folder()
    train, folder = write_jsonl(tmp_path / "train.jsonl", toy.corpus(45)), runs.RunFolder(tmp_path / "run")
    changes = {**toy.SIZES, **toy.without_dropout(network), **WORKER_SETTINGS[network]}
    changes |= {"depth": 1, "epochs": 2, "batch_size": 5}
    arguments = ["train", network, "--train", train, "--out", folder.path, "--resume", "--strategy", "multi-worker"]
    arguments += [*(["--backbone", backbone] if backbone else []), "--set", "checkpoint_seconds=0"]
    arguments += [f"{name}={value}" for name, value in changes.items()]

    def logs():
        return "".join(path.read_text() for path in sorted(tmp_path.glob("log-*")))

    with ExitStack() as stack:
        chief, other = start_workers(stack, tmp_path, arguments)
        while not (folder.checkpoint.exists() and read_progress(folder.checkpoint).step):
            assert chief.poll() is None, logs()
            time.sleep(0.01)
        other.kill()
        assert chief.wait(240) != 0
    assert read_progress(folder.checkpoint).epoch < 2
    with ExitStack() as stack:
        workers = start_workers(stack, tmp_path, arguments)
        settings = runs.resolve_settings([train], network, backbone=backbone, changes=changes)
        alone = runs.train(settings, tmp_path / "alone", verbose=0)
        assert [worker.wait(400) for worker in workers] == [0, 0], logs()

    first, second = (json.loads((tmp_path / f"report-{index}.json").read_text()) for index in range(2))
    assert first["weights"] == second["weights"]
    assert (bool(first["written"]), second["written"]) == (True, [])
    assert read_progress(folder.checkpoint).history == [pytest.approx(logs, abs=1e-3) for logs in alone.history]
    expected = load_checkpoint(tmp_path / "alone" / "checkpoint.npz").get_weights()
    # Adam magnifies rounding to about 1e-5. One step on another batch would move a weight by up to the rate, 1e-2.
    assert np.abs(np.concatenate([np.ravel(weight) for weight in expected]) - first["weights"]).mean() < 1e-4


@pytest.mark.parametrize(
    "config", ["", "{}", '{"cluster": {"worker": ["a:1"]}, "task": {"type": "worker", "index": 1}}']
)
def test_a_cluster_must_name_this_worker(config, monkeypatch):
    monkeypatch.setenv("TF_CONFIG", config)
    with pytest.raises(InputError, match="needs TF_CONFIG"):
        runs.choose_strategy("multi-worker")


@pytest.mark.parametrize(("gpus", "expected"), [(1, []), (2, [["gpu", "gpu"]])])
def test_several_gpus_are_mirrored_unasked(gpus, expected, monkeypatch):
    asked = []
    monkeypatch.setattr(tf.config, "list_logical_devices", lambda kind: [kind.lower()] * gpus)
    monkeypatch.setattr(tf.distribute, "MirroredStrategy", lambda d: asked.append(d) or tf.distribute.get_strategy())
    runs.choose_strategy("auto")
    runs.choose_strategy("single")
    assert asked == expected


@pytest.mark.parametrize(
    ("network", "precision"),
    [
        ("conditional-add", "mixed_float16"),
        pytest.param("tgcm", "mixed_float16", marks=pytest.mark.slow),
        pytest.param("joint", "mixed_bfloat16", marks=pytest.mark.slow),
    ],
)
def test_mixed_precision_follows_float32_and_is_stored_as_it(network, precision, tmp_path):
    train, valid = toy.corpus(24), toy.corpus(8, seed=1)
    full = toy.NETWORKS[network](train, **toy.without_dropout(network))
    keras.config.set_dtype_policy(precision)
    try:
        mixed = toy.NETWORKS[network](train, **toy.without_dropout(network))
        mixed.set_weights(start := full.get_weights())
        assert {layer.compute_dtype for layer in mixed.layers if layer.trainable_weights} == {precision[6:]}
        assert mixed.evaluate(valid)[0] == pytest.approx(full.evaluate(valid)[0], rel=0.03)
        assert mixed.explain(valid[0]).log_prob < 0
        losses = mixed.fit(train, epochs=4, batch_size=4, verbose=0).history["loss"]
        mixed.save(tmp_path / "model.keras")
        export = mixed.export(tmp_path / "1") if network == "joint" else None
    finally:
        keras.config.set_dtype_policy("float32")
    assert losses[-1] < 0.95 * losses[0]
    assert not np.array_equal(start[-1], mixed.get_weights()[-1])

    loaded = tgcm_tf.load(tmp_path / "model.keras")
    assert loaded.optimizer.iterations.numpy() == mixed.optimizer.iterations.numpy() > 0
    assert {layer.compute_dtype for layer in loaded.layers} == {"float32"}
    if export:
        served = tf.saved_model.load(str(export)).signatures["score"](text=tf.constant([as_text(valid[0])]))
        assert served["log_prob"][0].numpy() == pytest.approx(loaded.score(valid[0]).log_prob, abs=1e-5)


def test_a_deterministic_run_turns_on_tensorflows_determinism(tmp_path, write_jsonl):
    from tensorflow.python.framework import config  # the public API can neither ask nor undo

    train = write_jsonl(tmp_path / "train.jsonl", toy.corpus(12))
    changes = {**toy.SIZES, "depth": 1, "epochs": 1, "deterministic": True}
    settings = runs.resolve_settings([train], "joint", backbone=toy.backbone_folder(), changes=changes)
    try:
        runs.train(settings, tmp_path / "run", verbose=0)
        assert config.is_op_determinism_enabled()
    finally:
        config.disable_op_determinism()
    assert runs.RunFolder(tmp_path / "run").read_settings().deterministic


def test_a_run_names_the_gpu_that_it_uses(monkeypatch):
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: ["T4", "A100"])
    monkeypatch.setattr(tf.config.experimental, "get_device_details", lambda gpu: {"device_name": gpu})
    assert describe_devices(tf.distribute.get_strategy()) == "GPU 0 (T4)"
