import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn

from kegcl.qa._serving.app import new_app


@contextmanager
def _serving(model, token=None, hosts=()):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(new_app(model, token=token, hosts=hosts), log_config=None)
        server = uvicorn.Server(config)
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def serving():
    """Serves a model on loopback, and gives its address."""
    return _serving


@pytest.fixture(scope="module")
def url(serving, sample_model):
    with serving(sample_model) as address:
        yield address
