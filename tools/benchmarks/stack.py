"""Times `fit`, `predict`, export, the SavedModel and gRPC for each network, beside PyTorch. Prints a Markdown table.

PyTorch comes with the extra `benchmark`. Run it on an idle machine, or pass --processor-time.
"""

import argparse
import os
import pickle
import subprocess
import sys
from itertools import cycle, islice
from typing import Any

import stack_timings
import tgcm_tf
from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import whole_number
from tgcm_tf.errors import MissingExtraError

NETWORKS = {"joint": "Joint", "conditional": "Conditional", "tgcm": "TGCM"}
USUAL_CORPUS = 2500  # paragraphs, about as many as the NIPS abstracts
_TGCM_FACTOR = 5  # it is timed on more sentences, since it is several times as fast
COLUMNS = {
    "first_step": "First step, s",
    "fit": "`fit`",
    "torch_fit": "PyTorch's loop",
    "predict": "`predict`",
    "export": "Export, s",
    "saved_model": "SavedModel",
    "grpc": "gRPC",
    "torch_encoder": "PyTorch's encoder",
}
_HAS_TORCH = "import sys; from importlib.util import find_spec; sys.exit(not all(map(find_spec, sys.argv[1:])))"


def cases(args: argparse.Namespace, network: str) -> dict[str, stack_timings.Case]:
    sentences = args.sentences * (_TGCM_FACTOR if network == "tgcm" else 1)

    def case(paragraphs: list[list[str]], times: int = 1) -> stack_timings.Case:
        corpus = list(islice(cycle(paragraphs), times * USUAL_CORPUS))
        count = max(1, round(sentences * len(corpus) / sum(map(len, corpus))))
        return stack_timings.Case(corpus, trained=2 * count, answered=times * count, served=times == 1)

    short, long = map(tgcm_tf.read_paragraphs, (args.short, args.long))
    return {"Short": case(short), "Long": case(long), "Short, tenfold": case(short, 10)}


def apart(args: argparse.Namespace, side: str, *arguments: Any) -> Any:
    """Measures in a new process, so that no library's threads count against another."""
    command = [args.torch_python if side == "torch" else sys.executable, stack_timings.__file__]
    call = pickle.dumps((side, arguments, args.processor_time))
    return pickle.loads(subprocess.run(command, input=call, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("short", metavar="SHORT", help="short paragraphs, in any input format")
    add("long", metavar="LONG", help="long ones")
    add("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS), help="default: all")
    add("--backbone", default="hf://sentence-transformers/all-MiniLM-L6-v2", help="default: %(default)s")
    add("--sentences", type=whole_number(1), default=300, help="in a timing; twice that in fit (default: %(default)s)")
    add("--processor-time", action="store_true", help="use one core, and count processor time")
    add("--torch-python", metavar="PYTHON", default=sys.executable, help="one with PyTorch and the slim install")
    args = parser.parse_args()
    if subprocess.run([args.torch_python, "-c", _HAS_TORCH, "torch", "transformers"]).returncode:
        raise MissingExtraError.of("benchmark", "The benchmark needs PyTorch")
    if args.processor_time:  # the libraries size their thread pools by this
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    print(f"| Network | Paragraphs | {' | '.join(COLUMNS.values())} |\n{'|---' * (2 + len(COLUMNS))}|", flush=True)
    for network in args.networks:
        chosen = cases(args, network)
        ours = apart(args, "keras", network, args.backbone, chosen)
        theirs = apart(args, "torch", {name: ours[name]["torch"] for name, case in chosen.items() if case.served})
        for name in chosen:
            figures = ours[name] | theirs.get(name, {})
            cells = (f"{figures[key]:,.{int(figures[key] < 100)}f}" if key in figures else "" for key in COLUMNS)
            print(f"| {NETWORKS[network]} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    sys.exit(run(main))
