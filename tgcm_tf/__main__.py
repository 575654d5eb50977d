"""`python -m tgcm_tf` is `tgcm`."""

import sys

from tgcm_tf.cli import main

if __name__ == "__main__":
    sys.exit(main())
