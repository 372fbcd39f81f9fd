"""A loopback server that behaves as a file host does, or misbehaves on request."""

import hashlib
import socket
import threading
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def unused_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


class Server(ThreadingHTTPServer):
    """Serves `files` by path. Each request first takes the next of that path's `faults`:

    status, headers, body   reply with these instead
    cut, stall              send only this many bytes, and then hang up or wait
    drop                    hang up without a reply
    no_length, no_etag, no_ranges, no_if_range
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults = {}, defaultdict(deque)
        self.requests, self.bytes_sent = [], 0
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [path for path, _ in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers))
        fault = server.faults[self.path].popleft() if server.faults[self.path] else {}
        if fault.get("drop"):
            return
        if "status" in fault:
            status, headers, body = (
                fault["status"],
                fault.get("headers", {}),
                fault.get("body", b""),
            )
        else:
            status, headers, body = self._file(fault)
        self.send_response(status)
        length = {} if fault.get("no_length") else {"Content-Length": len(body)}
        for name, value in (headers | length).items():
            self.send_header(name, value)
        self.end_headers()
        body = body[: fault.get("cut", fault.get("stall"))]
        server.bytes_sent += len(body)
        with suppress(ConnectionError):
            self.wfile.write(body)
        if "stall" in fault:
            server.closing.wait()

    def _file(self, fault):
        if self.path not in self.server.files:
            return 404, {}, b""
        body = self.server.files[self.path]
        tag = f'"{hashlib.md5(body).hexdigest()}"'
        headers = {} if fault.get("no_etag") else {"ETag": tag}
        changed = self.headers.get("If-Range", tag) != tag and not fault.get("no_if_range")
        if "Range" not in self.headers or fault.get("no_ranges") or changed:
            return 200, headers, body
        start, size = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")), len(body)
        if start >= size:
            return 416, {"Content-Range": f"bytes */{size}"}, b""
        return 206, headers | {"Content-Range": f"bytes {start}-{size - 1}/{size}"}, body[start:]

    def log_message(self, *_):
        pass
