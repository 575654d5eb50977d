"""Files of predicted orders, which let two models be compared paragraph by paragraph."""

import json
from collections.abc import Sequence

from tgcm_tf.core.checks import check_format_version
from tgcm_tf.core.errors import InputError
from tgcm_tf.core.files import StrPath, write_text
from tgcm_tf.core.paragraphs import fingerprint
from tgcm_tf.corpus.json_values import parse
from tgcm_tf.corpus.lines import read_lines
from tgcm_tf.corpus.records import Record

FORMAT_VERSION = 1


def write_predictions(path: StrPath, records: Sequence[Record], orders: Sequence[Sequence[int]]) -> None:
    """Writes JSON Lines. Each `order` lists the author's indices, so a perfect one counts up from 0."""
    rows = (
        {
            "format_version": FORMAT_VERSION,
            "id": record.id,
            "paragraph": fingerprint([record.sentences]),
            "order": order,
        }
        for record, order in zip(records, orders, strict=True)
    )
    write_text(path, "".join(json.dumps(row) + "\n" for row in rows))


def read_predictions(path: StrPath, paragraphs: Sequence[Sequence[str]]) -> list[list[int]]:
    """Reads the orders, and refuses a file that is about other paragraphs than these."""
    lines = [line for line in read_lines(path, "utf-8") if line.text]
    if len(lines) != len(paragraphs):
        raise InputError(f"{path}: has {len(lines)} predictions for {len(paragraphs)} paragraphs. Use the same data.")
    orders = []
    for line, sentences in zip(lines, paragraphs, strict=True):
        row = parse(line.text, line.where)
        if not isinstance(row, dict) or not isinstance(order := row.get("order"), list):
            raise InputError(f"{line.where}: expected a line that `tgcm evaluate --predictions` wrote.")
        check_format_version(row.get("format_version"), FORMAT_VERSION, line.where)
        if row.get("paragraph") != fingerprint([sentences]):
            raise InputError(f"{line.where}: is about another paragraph. Use the same data for both models.")
        if any(type(index) is not int for index in order) or sorted(order) != list(range(len(sentences))):
            raise InputError(f"{line.where}: the order does not list each of the {len(sentences)} sentences once.")
        orders.append(order)
    return orders
