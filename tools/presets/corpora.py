"""The corpora that the bundled model is trained and scored on."""

from pathlib import Path

import tgcm_tf

Paragraphs = list[list[str]]

BENCHMARKS = "roc sind news wiki recipes acl nips arxiv nsf".split()
PROSE = "textbooks health guides cookbooks steps children fiction simplewiki wikinews".split()


def read(data: Path, corpus: str, split: str) -> Paragraphs:
    return [p for p in tgcm_tf.read_paragraphs(data / corpus / f"{split}.jsonl.gz") if len(p) > 1]
