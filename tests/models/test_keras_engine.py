"""The Keras engine under threads and after `fork`."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tgcm_tf
import toy

STORY = toy.corpus(1)[0]


def test_concurrent_first_calls_trace_once(monkeypatch):
    model, traces, together = toy.joint(), [], threading.Barrier(6)
    encode = model.encode
    monkeypatch.setattr(model, "encode", lambda features: traces.append(1) or encode(features))

    def order(_):
        together.wait()
        return model.order(STORY)

    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(order, range(6)))
    assert (len(traces), results) == (1, [results[0]] * 6)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_forked_child_gets_an_error_and_the_parent_goes_on(exported):
    model = exported.model
    before = model.order(STORY)
    calls = [lambda: model.order(STORY), lambda: model.evaluate([STORY]), lambda: model.fit([STORY]), tgcm_tf.load]
    if not (child := os.fork()):
        refused = 0
        try:
            for call in calls:
                with pytest.raises(tgcm_tf.TgcmError, match=r'forked.*engine="onnx"'):
                    call()
                refused += 1
        finally:
            os._exit(refused)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == len(calls)
    assert model.order(STORY) == before
