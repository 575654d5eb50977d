"""`OnnxOrderer`: the model class that `load(engine="onnx")` returns."""

import json
from pathlib import Path
from typing import Any, NoReturn

from tgcm_tf.core.files import StrPath
from tgcm_tf.core.install import require_tensorflow
from tgcm_tf.core.threads import thread_count
from tgcm_tf.errors import ModelError
from tgcm_tf.onnx_engine.engine import OnnxEngine
from tgcm_tf.ordering import Orderer
from tgcm_tf.ordering.judges.fluency import FluencyJudge, FluencyWeights
from tgcm_tf.presets import BUNDLED, FLUENCY_WEIGHTS, model_file, preset_language_model
from tgcm_tf.storage.archives import naming_damage, opened, runs_on_onnx
from tgcm_tf.storage.compact import read_graph
from tgcm_tf.storage.formats import ONNX_SUFFIX


class OnnxOrderer(Orderer):
    """An `Orderer` on ONNX Runtime, in int8. It works from threads and after `fork`, and pickles as a path.

    Args:
        path: A preset, an `.onnx` export, or a joint pointer's compact file.
        language_model: A causal language model to judge its orders, as for `tgcm_tf.load`.

    Attributes:
        name: The network's name.
        temperature: The number that divides the logits wherever a probability is reported or searched.
        preprocessor: The tokenizer.

    >>> OnnxOrderer("bundled").score(["Ana came home cold.", "She made tea to warm up."]).coherence > 0.9
    True
    """

    def __init__(self, path: StrPath = BUNDLED, language_model: StrPath | None = None) -> None:
        file, threads = model_file(path), thread_count()
        if not runs_on_onnx(file):
            raise ModelError(
                f"{file} holds no ONNX graph, so it needs the Keras engine. "
                "If it is a joint pointer, `tgcm export --format onnx` converts it."
            )
        with naming_damage(file):
            self._engine = engine = _open_engine(file, threads)
        if (language_model := preset_language_model(path) if language_model is None else language_model) is not None:
            from tgcm_tf.onnx_engine.language.model import CausalModel  # it needs an extra

            engine.judges.append(FluencyJudge(CausalModel(language_model), FluencyWeights(*FLUENCY_WEIGHTS)))
            language_model = Path(language_model).absolute() if Path(language_model).is_dir() else language_model
        self._sources, self._english = (file.absolute(), language_model), engine.about.english
        self.name, self.temperature, self.preprocessor = (
            engine.about.network,
            engine.about.temperature,
            engine.tokenizer,
        )

    @property
    def english(self) -> bool:
        return self._english

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._sources

    def _needs_keras(self, *args: Any, **kwargs: Any) -> NoReturn:
        """The ONNX engine only answers. This raises an error that says how to get a Keras model."""
        require_tensorflow()
        raise ModelError('The ONNX engine only answers. To train, store or export, use tgcm_tf.load(engine="keras").')

    fit = compile = calibrate = save = save_compact = export = text_encoder = _needs_keras


def _open_engine(file: Path, threads: int) -> OnnxEngine:
    if file.suffix == ONNX_SUFFIX:
        return OnnxEngine(file.read_bytes(), {}, threads, str(file))
    with opened(file) as archive:
        stray_share = json.loads(archive.read("config.json"))["config"].get("strays", 0.0)
        return OnnxEngine(*read_graph(archive), threads, str(file), stray_share)
