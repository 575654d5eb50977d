import io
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


def changed(path, folder, members):
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(folder / "other.tgcm", "w") as other:
        for name in whole.namelist():
            other.writestr(name, members.get(name, whole.read(name)))
    return folder / "other.tgcm"


def test_a_weight_takes_about_a_byte_and_moves_by_half_a_step_at_most(stored):
    model, path = stored
    assert path.stat().st_size < 1.4 * model.count_params()
    for before, after in zip(model.get_weights(), tgcm_tf.load(path).get_weights(), strict=True):
        assert np.abs(after - before).max() <= (np.abs(before).max() / 253 if before.size >= 4096 else 0)


def test_a_damaged_or_newer_file_and_a_misleading_name_are_refused(stored, tmp_path):
    model, path = stored
    changes = {
        "Upgrade": {"compact.json": json.dumps({"format_version": 3})},
        "not a whole": {"weights/temperature.npy": b"cut"},
    }
    for message, members in changes.items():
        with pytest.raises(ModelError, match=f"other.tgcm.*{message}"):
            tgcm_tf.load(changed(path, tmp_path, members))
    with pytest.raises(InputError, match="another ending"):
        model.save_compact(tmp_path / "model.keras")


def test_weights_go_by_name_so_their_order_is_free_and_a_missing_one_is_named(stored, tmp_path):
    path = stored[1]
    with zipfile.ZipFile(path) as archive:
        about = json.loads(archive.read("compact.json"))
    assert {"encoder/backbone/blocks/0/to_output/kernel", "NeighbourLoss/to_scores/kernel"} <= set(about["weights"])

    def listing(names):
        return tgcm_tf.load(changed(path, tmp_path, {"compact.json": json.dumps({**about, "weights": names})}))

    pairs = zip(listing(about["weights"][::-1]).get_weights(), tgcm_tf.load(path).get_weights(), strict=True)
    assert all(np.array_equal(*pair) for pair in pairs)
    with pytest.raises(ModelError, match="differ in the weight temperature"):
        listing([name for name in about["weights"] if name != "temperature"])


def test_the_graph_shares_the_weights_that_keras_reads(stored, tmp_path):
    with zipfile.ZipFile(stored[1]) as archive:
        assert archive.getinfo("graph.onnx").file_size < stored[0].count_params() / 4
    np.save(zeros := io.BytesIO(), np.zeros((8, 32), "float32"))
    other = changed(stored[1], tmp_path, {"weights/pointer/from_pair/kernel.npy": zeros.getvalue()})
    for engine in ("keras", "onnx"):
        before, after = (tgcm_tf.load(path, engine=engine).score(toy.corpus(1)[0]) for path in (stored[1], other))
        assert abs(before.log_prob - after.log_prob) > 1e-3
