"""What a request must pass before it is read: its host, its origin, its token and its size."""

import hmac
import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 1 << 20
_TOO_LARGE = f"the request is over the limit of {MOST_BYTES:,} bytes"


class Guard:
    """Only a POST needs the token, since no other request shows anything of the model.

    A web page elsewhere can make a browser call this machine, under its own origin or under a name
    that it has pointed here. So the origin must be this server, and a name must be one of `hosts`.
    """

    def __init__(self, app: ASGIApp, *, token: str | None, hosts: Collection[str]) -> None:
        self._app, self._token = app, token
        self._hosts = {"localhost", *(each.lower() for each in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if refusal := self._refusal(scope["method"], Headers(scope=scope)):
            status, error = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            return await JSONResponse({"error": error}, status, challenge)(scope, receive, send)
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MOST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        return await self._app(scope, counted, send)

    def _refusal(self, method: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "").lower()
        if not self._is_own(host):
            return 403, "this server does not go by that name; start it with --allow-host NAME"
        if "origin" in headers and headers["origin"].lower().partition("://")[2] != host:
            return 403, "requests from another site's pages are refused"
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and method == "POST":
            is_right = hmac.compare_digest(given.strip().encode(), self._token.encode())
            if not (is_right and scheme.lower() == "bearer"):
                return 401, "this server needs its token, as Authorization: Bearer TOKEN"
        return (413, _TOO_LARGE) if int(headers.get("content-length", 0)) > MOST_BYTES else None

    def _is_own(self, host: str) -> bool:
        """An address cannot be pointed elsewhere, so any will do."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._hosts or ipaddress.ip_address(name) is not None
        except ValueError:
            return False
