"""`kegcl serve` over loopback: one client's wait, many clients' throughput, and mixed load."""

import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import typer

import kegcl
from kegcl._runtime.stage import tune_memory

_Request = tuple[str, Any]


def main(
    data: Path,
    model: str = "data/model",
    questions: int = 200,
    clients: int = 16,
    mixed: int = 10_000,
) -> None:
    """With CommonsenseQA's dev questions."""
    tune_memory()
    dev = kegcl.read_questions(data / "csqa", kegcl.load_preset("csqa")).split("dev")
    asked: list[Any] = [{"question": each.text, "choices": each.choices} for each in dev]
    plain = [("/answer", each) for each in asked[:questions]]
    answerer = kegcl.load(model)
    with _server(model) as (port, process), closing(HTTPConnection("127.0.0.1", port)) as one:
        # Both sides first meet every shape once, as they soon would in use.
        _send_all(port, plain, 1)
        _send_all(port, plain, clients)
        for _, body in plain:
            answerer.answer(**body)
        calls, waits = [], []
        for request in plain:
            start = time.perf_counter()
            answerer.answer(**request[1])
            calls.append(time.perf_counter() - start)
            time.sleep(0.02)  # until this process's threads have stopped spinning
            start = time.perf_counter()
            _send(one, request)
            waits.append(time.perf_counter() - start)
            time.sleep(0.02)
        more = median(wait - call for wait, call in zip(waits, calls, strict=True))
        print(f"A call takes {1000 * median(calls):.0f} ms; a client waits {1000 * more:.1f} more.")

        start = time.perf_counter()
        for _, body in plain:
            answerer.answer(**body)
        loop, start = len(plain) / (time.perf_counter() - start), time.perf_counter()
        _send_all(port, plain, clients)
        served = len(plain) / (time.perf_counter() - start)
        print(f"{clients} clients: {served:.1f} a second, {served / loop:.2f} times a loop's.")

        load, statuses, sizes = _mixed(asked), Counter[int](), []
        for _ in range(10 * bool(mixed)):
            statuses.update(_send_all(port, list(islice(load, mixed // 10)), clients))
            sizes.append(_megabytes(process))
        print(f"{mixed:,} mixed requests: {dict(statuses)}. MB after each tenth: {sizes}")


def _mixed(asked: list[dict[str, Any]]) -> Iterator[_Request]:
    """Each has a new word, so that whatever remembers words would grow."""
    draw = random.Random(0)
    for each in cycle(asked):
        word = "".join(draw.choices("abcdefghiklmnoprstu", k=8))
        own = each | {"question": f"{each['question']} {word}"}
        shares: list[tuple[_Request, int]] = [
            (("/answer", own), 55),
            (("/answer", {"question": f"Where is a {each['choices'][0]}?"}), 1),
            (("/answer", {"questions": [own, {"question": word}, 7]}), 5),
            (("/answer", own | {"add": [[word, "is a", each["choices"][0]]]}), 3),
            (("/explain", own | {"paths": 1}), 1),
            (("/facts", {"text": f"{each['choices'][0]} {word}"}), 5),
            (("/answer", own | {"choices": [word]}), 10),
            (("/answer", word), 10),
            (("/health", None), 10),
        ]
        requests, weights = zip(*shares, strict=True)
        yield draw.choices(requests, weights)[0]


def _send_all(port: int, requests: Sequence[_Request], clients: int) -> list[int]:
    def client(number: int) -> list[int]:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            return [_send(connection, each) for each in requests[number::clients]]

    with ThreadPoolExecutor(clients) as pool:
        return [status for own in pool.map(client, range(clients)) for status in own]


def _send(connection: HTTPConnection, request: _Request) -> int:
    path, body = request
    method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
    connection.request(method, path, content)
    (reply := connection.getresponse()).read()
    return reply.status


@contextmanager
def _server(model: str) -> Iterator[tuple[int, int]]:
    """Its port, and its process."""
    command = [
        str(Path(sys.executable).with_name("kegcl")),
        "serve",
        "--model",
        model,
        "--port",
        "0",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            if not (found := re.search(r":(\d+)", server.stdout.readline())):
                raise SystemExit("the server did not start")
            yield int(found[1]), server.pid
        finally:
            server.terminate()


def _megabytes(process: int) -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) // 1024


if __name__ == "__main__":
    typer.run(main)
