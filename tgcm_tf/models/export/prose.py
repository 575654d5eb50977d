"""Telling, in the graph, whether a line holds several sentences. `split_sentences` cannot run there."""

import tensorflow as tf

# An initial, a list's number, or a short form whose stop is seldom a sentence's.
_NO_STOP = (
    r"(?i)(?:^\s*\d+|(?:^|[\s(])(?:\pL\. ?)*\pL"
    r"|\b(?:mrs?|ms|dr|prof|rev|gen|col|lt|sgt|capt|gov|sen|mt|st|cf|vs|al|etc|figs?|eqs?)) ?\."
)
_CLOSERS = r"""["'’”»)\]」』]*"""
_BREAKS = (
    rf"""[.!?…]{_CLOSERS}[\s\pZ]+["'‘“«(\[¿¡]*[\p{{Lu}}\p{{Lo}}]""",  # before a capital, or a script with no case
    r"[^.][.!?][\s\pZ]+\p{Ll}",  # in text that has no capitals
    rf"[。！？।॥؟۔]{_CLOSERS}[\s\pZ]*\pL",
)


def runs_on(lines: tf.Tensor) -> tf.Tensor:
    """Whether each string seems to go on after the end of a sentence.

    >>> runs_on(tf.constant(["Dr. Lee took 2.5 hours.", "She came. She left."])).numpy().tolist()
    [False, True]
    """
    return tf.strings.regex_full_match(
        tf.strings.regex_replace(lines, _NO_STOP, " "), f"(?s).*(?:{'|'.join(_BREAKS)}).*"
    )
