"""Starting and resuming a run."""

import logging
import time
from dataclasses import replace
from itertools import chain
from pathlib import Path

import keras
import numpy as np

from tgcm_tf.corpus import read_paragraphs, read_running_text
from tgcm_tf.corpus.paragraphs import fingerprint
from tgcm_tf.errors import InputError
from tgcm_tf.files import StrPath, remove_partial
from tgcm_tf.models import TGCM, OrderingModel, load
from tgcm_tf.runs.checkpoint import Progress, load_checkpoint
from tgcm_tf.runs.folder import RunFolder
from tgcm_tf.runs.recipes import ARCHITECTURES
from tgcm_tf.runs.recorder import Recorder
from tgcm_tf.runs.settings import RunSettings
from tgcm_tf.training import read_examples

Data = tuple[list[list[str]], list[list[str]]]

_MOST_HELD_OUT = 1000
_log = logging.getLogger("tgcm_tf")


def train(settings: RunSettings, out: StrPath, *, overwrite: bool = False, verbose: int = 1) -> Progress:
    """Trains a new model into the folder `out`. An earlier run there stays until the new one can start."""
    folder = RunFolder(out)
    if settings.from_model and Path(settings.from_model).resolve() == folder.model.resolve():
        raise InputError(f"{folder.path} holds the model to start from. Train into another folder.")
    if not overwrite:
        folder.check_unused()
    folder.path.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    data = _read_data(settings)
    model = _new_model(settings, data[0])
    folder.clear()
    folder.write_settings(settings)
    progress = Progress(fingerprint(chain(*data)), seconds=time.monotonic() - started)
    return _fit(model, folder, settings, progress, data, verbose)


def resume(out: StrPath, *, epochs: int | None = None, verbose: int = 1) -> Progress:
    """Goes on from the last checkpoint in `out`. A new number of `epochs` stretches the schedule to fit."""
    folder = RunFolder(out)
    settings = folder.read_settings()
    if epochs is not None:
        settings = replace(settings, epochs=epochs)
    if not folder.checkpoint.exists():
        return train(settings, out, overwrite=True, verbose=verbose)
    data = _read_data(settings)
    model, progress = load_checkpoint(folder.checkpoint)
    if progress.data != fingerprint(chain(*data)):
        raise InputError(f"The data has changed since {folder.path} began. Restore it, or start a new run.")
    if settings.epochs < progress.epoch + bool(progress.step):
        raise InputError(f"{folder.path} is past epoch {settings.epochs} already.")
    folder.write_settings(settings)
    _log.info("Resuming after %d epochs and %d batches.", progress.epoch, progress.step)
    return _fit(model, folder, settings, progress, data, verbose)


def _new_model(settings: RunSettings, paragraphs: list[list[str]]) -> OrderingModel:
    if settings.from_model:
        _log.info("Loading %s, to train on %s paragraphs.", settings.from_model, f"{len(paragraphs):,}")
        keras.utils.set_random_seed(settings.seed)
        model = load(settings.from_model)
        model.settings = replace(model.settings, **settings.network)
        model.compile()
        return model
    if settings.backbone:
        _log.info("Loading %s, to train on %s paragraphs.", settings.backbone, f"{len(paragraphs):,}")
        network = ARCHITECTURES[settings.architecture].network
        return network.from_backbone(settings.backbone, seed=settings.seed, **settings.network)
    _log.info("Preparing the vocabulary, word vectors and network for %s paragraphs.", f"{len(paragraphs):,}")
    extra_text = chain.from_iterable(map(read_running_text, settings.extra_text))
    return TGCM.from_corpus(
        paragraphs, vectors=settings.vectors, extra_text=extra_text, seed=settings.seed, **settings.network
    )


def _read_data(settings: RunSettings) -> Data:
    def read(paths: list[str], what: str) -> list[list[str]]:
        paragraphs = chain.from_iterable(read_paragraphs(path, settings.format) for path in paths)
        return read_examples(paragraphs, f"{what} data in {', '.join(paths)}")

    paragraphs = read(settings.train, "training")
    if settings.valid:
        return paragraphs, read([settings.valid], "validation")
    if len(paragraphs) < 2:
        raise InputError(f"{settings.train[0]}: one paragraph is too few to hold some out. Add more, or pass --valid.")
    held_out = min(_MOST_HELD_OUT, max(1, len(paragraphs) // 10))
    _log.info("Holding out %d training paragraphs for validation.", held_out)
    drawn = [paragraphs[index] for index in np.random.default_rng(0).permutation(len(paragraphs))]
    return drawn[held_out:], drawn[:held_out]


def _fit(
    model: OrderingModel, folder: RunFolder, settings: RunSettings, progress: Progress, data: Data, verbose: int
) -> Progress:
    remove_partial(folder.path)
    recorder = Recorder(folder, settings, progress, (len(data[0]), len(data[1])))
    recorder.set_model(model)
    if progress.epoch < settings.epochs and not progress.stalled(settings.patience):
        if not folder.checkpoint.exists():
            recorder.save()  # word vectors, topics or a download may have taken minutes
        model.fit(
            data[0],
            validation_data=data[1],
            validation_beam=settings.validation_beam,
            epochs=settings.epochs,
            batch_size=settings.batch_size,
            seed=settings.seed,
            initial_epoch=progress.epoch,
            initial_step=progress.step,
            callbacks=[keras.callbacks.TensorBoard(str(folder.tensorboard), write_graph=False), recorder],
            verbose=verbose,
        )
    if progress.stalled(settings.patience):
        _log.info("Stopped: validation tau has not risen for %d epochs.", settings.patience)
    recorder.write_reports()
    return progress
