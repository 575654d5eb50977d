"""Plateaus of validation tau, on which `BackboneAdamW` lowers its learning rate and a training run stops."""

from typing import NamedTuple

NO_SCORE = -2.0  # below any tau


class Plateau(NamedTuple):
    """The best validation tau so far, and how many epochs in a row have not beaten it.

    >>> plateau = Plateau().after(0.5).after(0.5).after(0.4)
    >>> plateau, plateau.ends_training(patience=2)
    (Plateau(best_tau=0.5, stale_epochs=2), True)
    """

    best_tau: float = NO_SCORE
    stale_epochs: int = 0

    def after(self, tau: float) -> "Plateau":
        """The plateau once an epoch has scored `tau`."""
        return Plateau(tau) if tau > self.best_tau else Plateau(self.best_tau, self.stale_epochs + 1)

    def ends_training(self, patience: int) -> bool:
        """Whether it has lasted `patience` epochs."""
        return self.stale_epochs >= patience
