"""The judged pointer: a joint pointer whose scores are adjusted by a sentence-pair classifier, the judge."""
