"""Settings under which toys run faster. As a script, it is the `tgcm` command with them.

A toy's time goes on tracing and optimising its graph, not on running it. Other commands and the exports, in their own
processes, still have their graphs optimised.
"""

import gc
import sys


def prepare():
    import tensorflow as tf

    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


if __name__ == "__main__":
    from tgcm_tf.cli import main

    prepare()
    sys.exit(main())
