"""Orders a sample paragraph with the preset `careful`, then scores it and inserts a sentence."""

import sys
from pathlib import Path

import tgcm_tf
from tgcm_tf.cli.console import run

SAMPLE = Path(__file__).parents[1] / "examples" / "shuffled.txt"
EXTRA = "The mechanic told her that it would be ready by Friday."


def show(title: str, sentences: list[str]) -> None:
    print(title, *sentences, sep="\n  ", end="\n\n")


def main() -> None:
    model = tgcm_tf.load("careful", engine="onnx")
    (shuffled,) = tgcm_tf.read_paragraphs(SAMPLE)
    result = model.order(shuffled)
    show(f"Shuffled, with a flow of {model.score(shuffled).flow:.2f}:", shuffled)
    show(f"In order, with a flow of {model.score(result.sentences).flow:.2f}:", result.sentences)
    show(f'With "{EXTRA}" inserted:', model.insert(EXTRA, into=result.sentences).sentences)


if __name__ == "__main__":
    sys.exit(run(main))
