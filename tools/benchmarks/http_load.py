"""Loads `tgcm serve` from several clients, with bad requests mixed in, and compares it with the library and the CLI.

It reads the server's memory from /proc, so it needs Linux. The clients share the server's cores.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import tgcm_tf
from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import whole_number

TGCM = sys.executable, "-m", "tgcm_tf"
BAD = ["{", '{"sentences": []}', '{"sentences": [1, 2]}', '{"text": "One.", "beam": 0}', '{"text": "A.", "model": "x"}']
BAD_EVERY, QUARTERS = 10, 4


def command_answers(bodies: list[str]) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "input.jsonl")).write_text("\n".join(bodies), encoding="utf-8")
        return list(map(json.loads, subprocess.check_output([*TGCM, "order", str(file), "--json"]).splitlines()))


def library_seconds(paragraphs: list[list[str]]) -> float:
    model = tgcm_tf.load(engine="onnx")
    list(model.order_many(paragraphs[:16]))
    start = time.perf_counter()
    list(model.order_many(paragraphs))
    return time.perf_counter() - start


def load(bodies: list[str], clients: int) -> tuple[list[tuple[int, Any]], float, list[int]]:
    """Each response, the seconds that all took, and the server's megabytes after each quarter of them."""
    own, memory = threading.local(), []
    with subprocess.Popen([*TGCM, "serve", "--http-port", "0"], stdout=subprocess.PIPE, text=True) as server:
        address = next(iter(server.stdout or ())).rpartition("http://")[2].strip()

        def post(number: int) -> tuple[int, Any]:
            own.connection = getattr(own, "connection", None) or HTTPConnection(address)
            own.connection.request("POST", "/order", bodies[number].encode())
            response = own.connection.getresponse()
            if (number + 1) % (len(bodies) // QUARTERS) == 0:
                memory.append(int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]))
            return response.status, json.load(response)

        try:
            start = time.perf_counter()
            with ThreadPoolExecutor(clients) as pool:
                responses = list(pool.map(post, range(len(bodies))))
            return responses, time.perf_counter() - start, [round(each * 1024 / 1e6) for each in memory]
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE", help="paragraphs in any input format, repeated if they are too few")
    parser.add_argument("--clients", type=whole_number(1), default=8, help="default: %(default)s")
    parser.add_argument("--requests", type=whole_number(BAD_EVERY), default=2000, help="default: %(default)s")
    args = parser.parse_args()
    is_good = [number % BAD_EVERY > 0 for number in range(args.requests)]
    paragraphs = list(islice(cycle(tgcm_tf.read_paragraphs(args.file)), sum(is_good)))
    good = [json.dumps({"sentences": each}) for each in paragraphs]
    sources = cycle(BAD), iter(good)
    responses, seconds, memory = load([next(sources[kind]) for kind in is_good], args.clients)
    answers = [answer for (_, answer), kind in zip(responses, is_good, strict=True) if kind]
    same = sum(mine == its for mine, its in zip(answers, command_answers(good), strict=True))
    served, alone = len(good) / seconds, len(good) / library_seconds(paragraphs)
    print(f"Statuses: {dict(Counter(status for status, _ in responses))}")
    print(f"Answers equal to the command's: {same:,} of {len(good):,}")
    print(f"Paragraphs a second: {served:.1f}, which is {served / alone:.0%} of order_many's {alone:.1f}")
    print(f"The server's MB after each quarter: {memory}")


if __name__ == "__main__":
    sys.exit(run(main))
