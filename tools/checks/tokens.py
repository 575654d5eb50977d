"""Compares the graph's word pieces with Hugging Face's tokenizer, and lists the sentences where they differ."""

import argparse
import sys

import tgcm_tf
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.core.paragraphs import as_line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", metavar="FILE", nargs="+", help="paragraphs in any input format")
    parser.add_argument("--model", default="google-bert/bert-base-uncased", help="on Hugging Face (%(default)s)")
    args = parser.parse_args()
    sentences = [as_line(s) for path in args.files for paragraph in tgcm_tf.read_paragraphs(path) for s in paragraph]

    import_tensorflow_quietly()
    import tensorflow as tf
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    preprocessor, _ = tgcm_tf.models.load_backbone(f"hf://{args.model}")
    reference = Tokenizer.from_file(hf_hub_download(args.model, "tokenizer.json"))
    reference.truncation = reference.padding = None
    compiled = reference.compile()
    differing = 0
    for sentence, ours in zip(sentences, preprocessor.token_ids(tf.constant(sentences)).to_list(), strict=True):
        theirs = list(compiled.encode(sentence).ids)
        if ours != theirs:
            differing += 1
            first = next(index for index, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
            here, there = (" ".join(preprocessor.token_names(ids[first - 1 : first + 3])) for ids in (ours, theirs))
            print(f"here: {here}\tHugging Face: {there}")
    unusual = sum(not sentence.isascii() for sentence in sentences)
    print(f"{differing:,} of {len(sentences):,} sentences differ. {unusual:,} of all have characters beyond ASCII.")


if __name__ == "__main__":
    sys.exit(run(main))
