"""Runs a `tgcm` command, and then reports this process's own weights and what it wrote."""

import json
import sys
from pathlib import Path

import numpy as np

import quick
from tgcm_tf.cli import main
from tgcm_tf.runs.recorder import Recorder

if __name__ == "__main__":
    report, *arguments = sys.argv[1:]
    out, written, weights = arguments[arguments.index("--out") + 1], [], []

    def note_writes(event, details):
        if event in ("os.rename", "os.mkdir", "os.remove") and str(details[0]).startswith(out):
            written.append(str(details[0]))

    def note_weights(recorder, epoch, logs, original=Recorder.on_epoch_end):
        weights[:] = np.concatenate([np.ravel(weight) for weight in recorder.model.get_weights()]).tolist()
        original(recorder, epoch, logs)

    quick.prepare()
    sys.addaudithook(note_writes)
    Recorder.on_epoch_end = note_weights
    code = main(arguments)
    Path(report).write_text(json.dumps({"weights": weights, "written": written}))
    sys.exit(code)
