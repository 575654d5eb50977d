"""Starting and resuming a run."""

import json
import logging
import time
import zlib
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import keras
import tensorflow as tf

from tgcm_tf.core.files import StrPath, remove_partial
from tgcm_tf.corpus import read_running_text
from tgcm_tf.errors import InputError
from tgcm_tf.models import TGCM, OrderingModel, load
from tgcm_tf.runs.checkpoint import Progress, load_checkpoint, read_progress
from tgcm_tf.runs.data import Data, read_data, warn_of_repeats, warn_of_shortening
from tgcm_tf.runs.devices import building_scope, choose_strategy, describe_devices, explaining_lost_workers
from tgcm_tf.runs.folder import RunFolder
from tgcm_tf.runs.interruption import deferred_interruption
from tgcm_tf.runs.recipes import ARCHITECTURES
from tgcm_tf.runs.recorder import Recorder
from tgcm_tf.runs.settings import RunSettings
from tgcm_tf.training.rate_log import TensorBoard
from tgcm_tf.training.replicas import from_chief, is_chief

Strategy: TypeAlias = tf.distribute.Strategy | None
Callbacks: TypeAlias = Sequence[keras.callbacks.Callback]
_State: TypeAlias = tuple[OrderingModel, Progress, Data]

_log = logging.getLogger("tgcm_tf")


@explaining_lost_workers()
def train(
    settings: RunSettings,
    out: StrPath,
    *,
    overwrite: bool = False,
    strategy: Strategy = None,
    verbose: int = 1,
    callbacks: Callbacks = (),
) -> Progress:
    """Trains a new model into the folder `out`. An earlier model there stays until the new one is fully written."""
    folder, strategy = RunFolder(out), strategy or choose_strategy()
    if settings.from_model and Path(settings.from_model).resolve() == folder.model.resolve():
        raise InputError(f"{folder.path} holds the model to start from. Train into another folder.")
    with _locked(folder, strategy):
        if is_chief(strategy) and overwrite:
            folder.check_replaceable()
        elif is_chief(strategy):
            folder.check_unused()
        return _fit(_start(settings, folder, strategy), folder, settings, verbose, callbacks)


@explaining_lost_workers()
def resume(
    out: StrPath, *, epochs: int | None = None, strategy: Strategy = None, verbose: int = 1, callbacks: Callbacks = ()
) -> Progress:
    """Resumes from the last checkpoint in `out`. A new number of `epochs` stretches the schedule to fit."""
    folder, strategy = RunFolder(out), strategy or choose_strategy()
    folder.read_settings()  # refuses a folder that is not a run's, before creating a lock file in it
    with _locked(folder, strategy):
        settings = folder.read_settings()
        if epochs is not None:
            settings = replace(settings, epochs=epochs)
        if folder.checkpoint.exists():
            return _fit(_from_checkpoint(settings, folder, strategy), folder, settings, verbose, callbacks)
        if folder.model.exists():
            raise InputError(
                f"{folder.path} has a model but no {folder.checkpoint.name}, so it cannot be resumed. "
                "Train further into another folder with --from, or replace it with --overwrite."
            )
        return _fit(_start(settings, folder, strategy), folder, settings, verbose, callbacks)


def _locked(folder: RunFolder, strategy: tf.distribute.Strategy) -> AbstractContextManager[None]:
    """Locks the folder. With several workers only the chief writes, so only it takes the lock."""
    return folder.locked() if is_chief(strategy) else nullcontext()


def _start(settings: RunSettings, folder: RunFolder, strategy: tf.distribute.Strategy) -> _State:
    started = time.monotonic()
    data = read_data(settings)
    warn_of_repeats(data)
    progress = Progress(data.fingerprint())
    _check_workers_agree(strategy, settings, progress)
    with building_scope(strategy, settings.precision):
        model = _new_model(settings, data.train)
        model.optimizer.build(model.trainable_variables)
    warn_of_shortening(data, model.preprocessor)
    if is_chief(strategy):
        folder.delete_progress()
    progress.seconds = time.monotonic() - started
    return model, progress, data


def _from_checkpoint(settings: RunSettings, folder: RunFolder, strategy: tf.distribute.Strategy) -> _State:
    progress = read_progress(folder.checkpoint)
    data = read_data(settings, progress.data)
    if progress.data != data.fingerprint():
        raise InputError(f"The data has changed since {folder.path} began. Restore it, or start a new run.")
    if settings.epochs < progress.epoch + bool(progress.step):
        raise InputError(f"{folder.path} is past epoch {settings.epochs} already.")
    _log.info("Resuming after %d epochs and %d batches.", progress.epoch, progress.step)
    _check_workers_agree(strategy, settings, progress)
    with building_scope(strategy, settings.precision):
        model = load_checkpoint(folder.checkpoint)
    return model, progress, data


def _check_workers_agree(strategy: tf.distribute.Strategy, settings: RunSettings, progress: Progress) -> None:
    """Checks that this worker has the chief's data, settings and checkpoint. A mismatch could hang training."""
    own = {
        "data": progress.data,
        "settings": [settings.architecture, settings.flat()],
        "checkpoint": [progress.epoch, progress.step, bool(progress.seconds)],
    }
    digests = [zlib.crc32(json.dumps(value, sort_keys=True).encode()) for value in own.values()]
    for name, digest, chiefs in zip(own, digests, from_chief(strategy, digests), strict=True):
        if digest != chiefs:
            raise InputError(f"This worker and the chief differ in their {name}. All need the same files and flags.")


def _new_model(settings: RunSettings, paragraphs: Sequence[list[str]]) -> OrderingModel:
    if settings.from_model:
        _log.info("Loading %s, to train on %s paragraphs.", settings.from_model, f"{len(paragraphs):,}")
        keras.utils.set_random_seed(settings.seed)
        return _with_settings(load(settings.from_model), settings.network)
    if settings.backbone:
        _log.info("Loading %s, to train on %s paragraphs.", settings.backbone, f"{len(paragraphs):,}")
        network = ARCHITECTURES[settings.architecture].network
        return network.from_backbone(settings.backbone, seed=settings.seed, **settings.network)
    _log.info("Preparing the vocabulary, word vectors and network for %s paragraphs.", f"{len(paragraphs):,}")
    extra_text = chain.from_iterable(read_running_text(path, settings.encoding) for path in settings.extra_text)
    return TGCM.from_corpus(
        paragraphs, vectors=settings.vectors, extra_text=extra_text, seed=settings.seed, **settings.network
    )


def _with_settings(model: OrderingModel, network: dict[str, Any]) -> OrderingModel:
    """Gives a trained model new settings and a new optimizer. A change of dropout rebuilds its layers."""
    if all(getattr(model.settings, name) == rate for name, rate in network.items() if name.endswith("dropout")):
        model.settings = replace(model.settings, **network)
        model.compile()
        return model
    config = model.get_config() | network
    if "backbone" in config:
        config["backbone"]["config"]["dropout"] = network["backbone_dropout"]
    changed = type(model).from_config(config)
    changed.set_weights(model.get_weights())
    return changed


def _fit(state: _State, folder: RunFolder, settings: RunSettings, verbose: int, callbacks: Callbacks) -> Progress:
    model, progress, data = state
    chief = is_chief(model.distribute_strategy)
    _log.info("Training on %s.", describe_devices(model.distribute_strategy))
    if settings.deterministic:
        tf.config.experimental.enable_op_determinism()
    with folder.explaining_full_disk(), deferred_interruption() as interrupted:
        recorder = Recorder(folder, settings, progress, (len(data.train), len(data.valid)), interrupted)
        recorder.set_model(model)
        if chief:
            remove_partial(folder.path)
            folder.write_settings(settings)
        if progress.epoch < settings.epochs and not progress.stalled(settings.patience):
            if not folder.checkpoint.exists():
                recorder.save()  # word vectors, topics or a download may have taken minutes
            board = [TensorBoard(str(folder.tensorboard), write_graph=False)] if chief else []
            model.fit(
                data.train,
                validation_data=data.valid,
                **{name: getattr(settings, name) for name in ("validation_beam", "epochs", "batch_size", "seed")},
                initial_epoch=progress.epoch,
                initial_step=progress.step,
                callbacks=[*board, *callbacks, recorder],
                verbose=verbose if chief else 0,
            )
        if progress.stalled(settings.patience):
            _log.info("Stopped: validation tau has not risen for %d epochs.", settings.patience)
        recorder.write_reports()
    return progress
