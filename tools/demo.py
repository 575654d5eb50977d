"""Trains TGCM briefly on the news articles that gensim ships, and orders one that it has not seen."""

import random
import sys

import tgcm_tf
from tgcm_tf.cli.console import import_tensorflow_quietly, progress_on_stderr, run

HELD_OUT = 40
SENTENCES = 5  # from the start of each article


def main() -> None:
    import_tensorflow_quietly()
    from gensim.test.utils import datapath

    articles = tgcm_tf.read_paragraphs(datapath("lee_background.cor"), format="paragraphs")
    # The corpus repeats some stories, which must not fall on both sides of the split.
    openings = list({sentences[0]: sentences[:SENTENCES] for sentences in articles}.values())
    train, unseen = openings[:-HELD_OUT], openings[-HELD_OUT:]
    with progress_on_stderr():
        print(f"Training on the openings of {len(train)} news articles.")
        model = tgcm_tf.TGCM.from_corpus(train, topics=20, width=64, heads=4, learning_rate=3e-3, seed=0)
        model.fit(train, epochs=12, verbose=2)

    article = unseen[0]
    shuffled = random.Random(0).sample(article, len(article))
    for title, sentences in (("Shuffled", shuffled), ("The model's order", model.order(shuffled).sentences)):
        print(f"\n{title} (numbers give the author's order):")
        for sentence in sentences:
            print(f"  {article.index(sentence) + 1}. {sentence}")
    tau = model.assess(unseen).scores()["tau"]
    print(f"\nKendall's tau on {len(unseen)} unseen articles: {tau:.2f} (chance is 0, the authors' order is 1).")


if __name__ == "__main__":
    sys.exit(run(main))
