"""`python tools/train.py ...` is `tgcm train ...`."""

import sys

from tgcm_tf.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
