"""Which matrix products training asks TensorFlow for."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import toy
from tgcm_tf.training.kernels import unfused_on_avx2


def remapping():
    return tf.config.optimizer.get_experimental_options().get("remapping")


@pytest.fixture
def processor(monkeypatch):
    def having(*found):
        extensions = {"found": list(found)} if found else {}
        monkeypatch.setattr(np, "show_config", lambda mode: {"SIMD Extensions": extensions})

    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [])
    yield having
    tf.config.optimizer.set_experimental_options({"remapping": None})


@pytest.mark.parametrize(
    ("found", "wanted"),
    [
        ("X86_V3", False),
        ("AVX AVX2", False),
        ("X86_V3 X86_V4", None),
        ("AVX2 AVX512F", None),
        ("ASIMDHP", None),
        ("", None),
    ],
)
def test_only_a_processor_that_stops_at_avx2_goes_unfused(processor, found, wanted):
    processor(*found.split())
    with unfused_on_avx2():
        assert remapping() is wanted
    assert remapping() is None


def test_a_gpu_keeps_its_fused_kernels(processor, monkeypatch):
    processor("X86_V3")
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: ["GPU:0"])
    with unfused_on_avx2():
        assert remapping() is None


def test_the_users_own_choice_stands(processor):
    processor("X86_V3")
    tf.config.optimizer.set_experimental_options({"remapping": True})
    with unfused_on_avx2():
        assert remapping() is True
    assert remapping() is True


def test_fit_is_unfused_and_puts_the_option_back_even_after_an_error(processor):
    def stop(logs):
        raise RuntimeError(f"remapping is {remapping()}")

    processor("X86_V3")
    with pytest.raises(RuntimeError, match="remapping is False"):
        toy.joint().fit(toy.corpus(4), callbacks=[keras.callbacks.LambdaCallback(on_train_begin=stop)], verbose=0)
    assert remapping() is None
