"""Times `tgcm review` beside `tgcm order`, from a cold start, on the first 20,000 words of a manual in Markdown."""

import argparse
import os
import random
import resource
import statistics
import sys
import tempfile
from pathlib import Path

from command import measure

from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import add_model
from tgcm_tf.core.files import write_text
from tgcm_tf.corpus import Record
from tgcm_tf.corpus.markup.markdown import MarkdownDocument
from tgcm_tf.corpus.markup.rewriting import rewrite
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.corpus.names import MARKDOWN
from tgcm_tf.errors import InputError
from tgcm_tf.presets import CAREFUL

WORDS, GROWTH, RUNS = 20_000, 10, 3


def first_words(files: list[Path], words: int) -> list[str]:
    """The texts of the first files, up to the one that brings their prose to this many words."""
    texts = []
    for file in files:
        texts.append(text := file.read_text(encoding="utf-8"))
        words -= sum(len(" ".join(record.sentences).split()) for record in _records(text)[1])
        if words <= 0:
            return texts
    raise InputError(f"The manuals need {words:,} more words of prose.")


def shuffled(text: str) -> str:
    document, records = _records(text)
    orders = (random.Random(str(each.where)).sample(range(n := len(each.sentences)), n) for each in records)
    return rewrite(document, zip(records, orders, strict=True))[0].decode()


def _records(text: str) -> tuple[MarkdownDocument, list[Record]]:
    document = MarkdownDocument(Source("manual.md", text))
    return document, [each for each in document.records() if isinstance(each, Record)]


def timed(*arguments: str | Path, runs: int = RUNS) -> tuple[float, float]:
    """The median seconds of a command, on the clock and of the processor."""

    def once() -> tuple[float, float]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        return measure("-m", "tgcm_tf", *arguments)[0], sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    clock, processor = map(statistics.median, zip(*(once() for _ in range(runs)), strict=True))
    return clock, processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+", help=f"with {GROWTH * WORDS:,} words in all")
    add_model(parser, CAREFUL)
    args = parser.parse_args()
    review = "review", "--model", args.model
    files = [file for folder in args.folders for file in sorted(folder.rglob("*"))]
    files = [file for file in files if file.suffix.lower() in MARKDOWN]
    texts = first_words(files, WORDS)
    with tempfile.TemporaryDirectory() as name:
        folder, os.environ["TGCM_CACHE_DIR"] = Path(name), name
        for part, each in {
            "sound": texts,
            "shuffled": map(shuffled, texts),
            "long": first_words(files, GROWTH * WORDS),
        }.items():
            for number, text in enumerate(each):
                write_text(folder / part / f"{number}.md", text)
        write_text(folder / "whole.md", "\n\n".join(texts))  # since `order` takes one file
        rows = {"`order`": timed("order", folder / "whole.md")}
        rows["`review`"] = timed(*review, folder / "sound", "--no-cache")
        rows["`review`, every paragraph shuffled"] = timed(*review, folder / "shuffled", "--no-cache", runs=1)
        rows["`review`, ten times the text"] = timed(*review, folder / "long", runs=1)
        rows["`review`, that again, unchanged"] = timed(*review, folder / "long")
        write_text(
            changed := folder / "long" / "0.md", f"{changed.read_text(encoding='utf-8')}\n\nIt is new. It is short.\n"
        )
        rows["`review`, that with a paragraph added"] = timed(*review, folder / "long", runs=1)
    print("| Command | Seconds | Processor seconds | Times the processor time of `order` |\n|---|---|---|---|")
    for title, (clock, processor) in rows.items():
        print(f"| {title} | {clock:.1f} | {processor:.1f} | {processor / rows['`order`'][1]:.1f} |")


if __name__ == "__main__":
    sys.exit(run(main))
