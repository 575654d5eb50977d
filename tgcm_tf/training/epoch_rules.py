"""Callbacks that freeze the backbone, and lower the learning rate on a plateau. `BackboneAdamW` has their state."""

from typing import Any

import keras
import numpy as np

NO_SCORE = -2.0  # below any tau
_PAPER_FROZEN_EPOCHS = 2


class FreezeBackbone(keras.callbacks.Callback):
    """Freezes the backbone for the optimizer's first `frozen_epochs`. Once unfrozen, it stays so.

    If `frozen_epochs` is None that is two epochs, but never the last of the `epochs` of this training.
    """

    def __init__(self, optimizer: Any, epochs: int) -> None:
        super().__init__()
        self.optimizer, self.epochs = optimizer, epochs

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        optimizer, model = self.optimizer, self.model
        if not model.optimizer.built:  # with every weight, before a frozen step builds it with some
            with model.distribute_strategy.scope():
                model.optimizer.build(model.trainable_variables)
        wanted = optimizer.frozen_epochs
        if wanted is None:
            wanted = _PAPER_FROZEN_EPOCHS if epoch + 1 < self.epochs else 0
        frozen = not optimizer.thawed.numpy() and int(optimizer.epochs_frozen.numpy()) < wanted
        if not frozen and not optimizer.thawed.numpy():
            optimizer.thawed.assign(1)
            optimizer.steps_frozen.assign(int(optimizer.iterations.numpy()))
        if frozen != optimizer.frozen:
            optimizer.frozen = frozen
            model.make_train_function(force=True)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.optimizer.epochs_frozen.assign_add(int(self.optimizer.frozen))


class WatchPlateau(keras.callbacks.Callback):
    """Lowers the learning rate after each epoch with no better `val_tau`.

    A `fit` from epoch 0 forgets earlier scores, which may be of other data.
    """

    def __init__(self, optimizer: Any, initial_epoch: int) -> None:
        super().__init__()
        self.optimizer = optimizer
        if not initial_epoch:
            self._note_best(NO_SCORE)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if "val_tau" not in logs:
            return
        optimizer = self.optimizer
        if logs["val_tau"] > float(optimizer.best_tau.numpy()):
            self._note_best(logs["val_tau"])
        else:
            optimizer.stale_epochs.assign(int(optimizer.stale_epochs.numpy()) + 1)
            optimizer.learning_rate = float(optimizer.learning_rate.numpy()) * optimizer.plateau_factor

    def _note_best(self, tau: float) -> None:
        self.optimizer.best_tau.assign(np.float64(tau))
        self.optimizer.stale_epochs.assign(0)
