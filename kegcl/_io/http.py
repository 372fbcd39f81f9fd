"""GET requests that wait out a server's bad moments, and fail at once with no network."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from time import sleep

import requests
import urllib3

from kegcl._runtime.messages import inform
from kegcl.errors import first_line

_CONNECT_SECONDS = 4
_POLICY = urllib3.Retry(total=5, backoff_factor=1)
_LONGEST_WAIT_SECONDS = 900


class TransferError(Exception):
    """A failure that asking again would not cure."""


class PassingError(TransferError):
    """A failure that may be gone in a moment."""

    def __init__(self, reason: str, *, reached: bool = True, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.reached = reached
        self.retry_after = retry_after


class Retries:
    """urllib3's count and back-off, around whole attempts.

    Within the session, it would not see a body that is cut, nor that a download has made progress.
    """

    def __init__(self) -> None:
        self._left, self._reached = _POLICY, False

    def succeeded(self) -> None:
        self._left, self._reached = _POLICY, True

    def wait_or_raise(self, error: PassingError) -> None:
        self._reached |= error.reached
        if not self._reached:
            raise error
        try:
            self._left = self._left.increment()
        except urllib3.exceptions.MaxRetryError:
            raise TransferError(f"{error}, in {len(self._left.history) + 1} attempts") from None
        if error.retry_after > _LONGEST_WAIT_SECONDS:
            raise TransferError(f"{error}; the server asks to wait {error.retry_after:.0f} s")
        seconds = max(1, self._left.get_backoff_time(), error.retry_after)
        inform(f"{error}; trying again in {seconds:.0f} s")
        sleep(seconds)


def new_session(contact: str | None = None) -> requests.Session:
    session, product = requests.Session(), "kegcl"
    with suppress(PackageNotFoundError):
        product += f"/{version('kegcl')}"
    session.headers["User-Agent"] = f"{product} ({contact})" if contact else product
    return session


@contextmanager
def get(
    session: requests.Session, url: str, *, timeout: float, headers: Mapping[str, str] | None = None
) -> Iterator[requests.Response]:
    """The response, after redirects and with its body unread. Errors in reading it count too."""
    limits = min(_CONNECT_SECONDS, timeout), timeout
    try:
        with session.get(url, headers=dict(headers or {}), timeout=limits, stream=True) as response:
            if response.status_code in (408, 429) or response.status_code >= 500:
                raise PassingError(status_text(response), retry_after=_retry_after(response))
            yield response
    except (requests.Timeout, requests.ConnectionError) as error:
        # urllib3 wraps in this exactly the failures that come before a connection stands.
        reached = not any(isinstance(each, urllib3.exceptions.MaxRetryError) for each in error.args)
        what = "the connection was cut or stalled" if reached else "no connection"
        raise PassingError(f"{what}: {_root_cause(error)}", reached=reached) from None
    except (requests.exceptions.ChunkedEncodingError, urllib3.exceptions.HTTPError) as error:
        raise PassingError(f"the connection was cut or stalled: {_root_cause(error)}") from None
    except requests.RequestException as error:
        raise TransferError(first_line(error)) from None


def status_text(response: requests.Response) -> str:
    return f"HTTP {response.status_code}"


def _retry_after(response: requests.Response) -> float:
    try:
        return _POLICY.parse_retry_after(response.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return first_line(error)
