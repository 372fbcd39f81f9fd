"""`kegcl serve`."""

import ipaddress
import re
import signal
import socket
from collections.abc import Sequence
from pathlib import Path

from kegcl._runtime.messages import warn
from kegcl._runtime.stage import tune_memory
from kegcl.cli._models import open_model
from kegcl.cli._output import one_line_errors, show_lines
from kegcl.errors import KegclError

_MOST_CONNECTIONS, _SECONDS_TO_FINISH = 1024, 120


def serve_model(
    model: Path,
    graph: list[Path] | None,
    corpus: list[Path] | None,
    *,
    host: str,
    port: int,
    token: str | None,
    names: Sequence[str],
) -> None:
    tune_memory()
    with one_line_errors():
        if token is not None and not re.fullmatch("[!-~]+", token):
            raise KegclError("--token: use letters, digits and ASCII marks, with no space")
        listener = _listener(host, port)  # first, so that a port in use is reported at once
        address, port = listener.getsockname()[:2]
        if not (token or ipaddress.ip_address(address).is_loopback):
            warn("anyone who can reach this machine can ask, and read the graph; set --token")
        answerer = open_model(model, graph, corpus, offline=True)

    import uvicorn

    from kegcl.qa._serving.app import new_app

    app = new_app(answerer, token=token, hosts=[host, *names])
    config = uvicorn.Config(
        app,
        log_level="warning",
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    server = uvicorn.Server(config)
    # uvicorn raises a signal again once it has finished, and a clean stop is no failure.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: setattr(server, "should_exit", True))
    url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
    show_lines([f"Serving at {url}. The API is described at {url}/docs. Ctrl+C stops it."])
    server.run([listener])


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_MOST_CONNECTIONS)
    except OSError as error:
        raise KegclError(
            f"cannot listen on {host}:{port}; try --port or --host ({error})"
        ) from None
    # Or a reply's body would wait 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
