"""What the answering methods return, and the defaults of their search. They are defined in `tgcm_tf.core`."""

from tgcm_tf.core.results import Insertion, OddOne, Ordering, Score
from tgcm_tf.core.search import AIMS, DEFAULT_AIM, DEFAULT_BEAM

__all__ = ["AIMS", "DEFAULT_AIM", "DEFAULT_BEAM", "Insertion", "OddOne", "Ordering", "Score"]
