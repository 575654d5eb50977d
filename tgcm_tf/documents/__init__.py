"""Jobs on whole files, over any orderer: reviewing a document, and solving a sheet of questions."""

from tgcm_tf.documents.findings import Finding
from tgcm_tf.documents.reviewing import review
from tgcm_tf.documents.solving import Solution, solve

__all__ = ["Finding", "Solution", "review", "solve"]
