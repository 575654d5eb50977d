"""A run's training and validation paragraphs."""

import logging
from itertools import chain
from typing import NamedTuple

import numpy as np

from tgcm_tf.corpus import read_records
from tgcm_tf.corpus.paragraphs import fingerprint
from tgcm_tf.errors import InputError
from tgcm_tf.runs.settings import RunSettings
from tgcm_tf.training import spool_examples
from tgcm_tf.training.spool import Spool

_MOST_HELD_OUT = 1000
_log = logging.getLogger("tgcm_tf")


class Data(NamedTuple):
    """The paragraphs of two sentences or more."""

    train: Spool
    valid: Spool

    def fingerprint(self) -> str:
        """A short digest, by which a resumed run knows its data."""
        return fingerprint(chain(self.train, self.valid))


def read_data(settings: RunSettings) -> Data:
    """Reads each file once. Without a validation file, some training paragraphs are held out."""

    def read(paths: list[str], what: str) -> Spool:
        records = chain.from_iterable(read_records(path, settings.format) for path in paths)
        return spool_examples((record.sentences for record in records), f"{what} data in {', '.join(paths)}")

    train = read(settings.train, "training")
    if settings.valid:
        return Data(train, read([settings.valid], "validation"))
    if len(train) < 2:
        raise InputError(f"{settings.train[0]}: one paragraph is too few to hold some out. Add more, or pass --valid.")
    held_out = min(_MOST_HELD_OUT, max(1, len(train) // 10))
    _log.info("Holding out %d training paragraphs for validation.", held_out)
    drawn = train[np.random.default_rng(0).permutation(len(train))]
    return Data(drawn[held_out:], drawn[:held_out])
