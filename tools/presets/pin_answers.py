"""Renews the answers that the tests hold the bundled model to. Run it after replacing the weights."""

import json
import sys
from pathlib import Path

import tgcm_tf
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.core.files import write_text

FILE = Path(__file__).parents[2] / "tests" / "presets" / "bundled_answers.json"


def main() -> None:
    import_tensorflow_quietly()
    model, rows = tgcm_tf.load(), json.loads(FILE.read_text(encoding="utf-8"))
    for row in rows:
        sentences = row["sentences"]
        result, insertion = model.order(sentences), model.insert(sentences[1], [sentences[0], *sentences[2:]])
        row |= {"order": result.order, "probability": round(result.probability, 5)}
        row["steps"] = [round(step, 5) for step in model.score(sentences).steps]
        row["slots"] = [round(chance, 5) for chance in insertion.probabilities]
        print(row["kind"], result.order, f"{result.probability:.2f}")
    write_text(FILE, "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")


if __name__ == "__main__":
    sys.exit(run(main))
