import json
import zipfile

import numpy as np
import pytest

import tgcm_tf
import toy
from tgcm_tf import InputError, ModelError


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    model, path = toy.joint(width=128), tmp_path_factory.mktemp("compact") / "model.tgcm"
    model.save_compact(path)
    return model, path


def test_a_weight_takes_about_a_byte_and_moves_by_half_a_step_at_most(stored):
    model, path = stored
    assert path.stat().st_size < 1.4 * model.count_params()
    for before, after in zip(model.get_weights(), tgcm_tf.load(path).get_weights(), strict=True):
        assert np.abs(after - before).max() <= (np.abs(before).max() / 253 if before.size >= 4096 else 0)


def test_a_damaged_or_newer_file_and_a_misleading_name_are_refused(stored, tmp_path):
    model, path = stored
    changes = {
        "Upgrade": {"compact.json": json.dumps({"format_version": 2})},
        "not a whole": {"3/values.npy": b"cut"},
    }
    for message, changed in changes.items():
        with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "other.tgcm", "w") as other:
            for name in whole.namelist():
                other.writestr(name, changed.get(name, whole.read(name)))
        with pytest.raises(ModelError, match=f"other.tgcm.*{message}"):
            tgcm_tf.load(tmp_path / "other.tgcm")
    with pytest.raises(InputError, match="another ending"):
        model.save_compact(tmp_path / "model.keras")
