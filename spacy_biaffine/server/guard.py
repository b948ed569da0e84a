"""Refuse what a foreign web page could make a browser send, and bodies that are too large."""

import ipaddress
import re
from dataclasses import dataclass

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .refusals import Refused, unforeseen

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")
# Other sites may be let in to parse, but never to read or write the corrections.
_SHARED_PATHS = ("/parse", "/health", "/labels", "/openapi.json")
# In bytes.
_MOST_DISCARDED = 100_000_000


def _name_in(host: str) -> str:
    match = _HOST.fullmatch(host)
    return (match["address"] or match["name"]) if match else ""


@dataclass(frozen=True)
class Access:
    max_body: int
    # Names of this server beside localhost, and origins of other sites. All in lower case.
    hosts: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    # Whether it listens beyond loopback.
    is_public: bool = False

    def allows_host(self, host: str) -> bool:
        """A foreign page can point its own name at this machine, but cannot pose as an address."""
        name = _name_in(host)
        if name == "localhost" or name in self.hosts:
            return True
        try:
            return ipaddress.ip_address(name).is_loopback or self.is_public
        except ValueError:
            return False

    def allows_origin(self, origin: str, host: str, path: str) -> bool:
        site = origin.partition("://")[2]
        # A proxy may put its own Host on what the page sends.
        is_own = site == host or _name_in(site) in self.hosts
        return is_own or (origin in self.origins and path in _SHARED_PATHS)


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, size, has_more = dict(scope["headers"]), 0, True

        async def receive_counted() -> Message:
            nonlocal size, has_more
            message = await receive()
            size, has_more = size + len(message.get("body", b"")), message.get("more_body", False)
            return message

        async def discard_body() -> None:
            """Many clients read no answer until they have sent all, and would see a broken pipe."""
            while has_more and size < _MOST_DISCARDED and (size or b"expect" not in headers):
                await receive_counted()

        async def receive_limited() -> Message:
            """A body in chunks declares no length."""
            message = await receive_counted()
            if size > self._access.max_body:
                await discard_body()
                self._check_size(size)
            return message

        try:
            self._check_headers(headers, scope["path"])
            await self._app(scope, receive_limited, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            refusal = error if isinstance(error, Refused) else unforeseen(error)
            await discard_body()
            await refusal.response()(scope, receive, send)

    def _check_headers(self, headers: dict[bytes, bytes], path: str) -> None:
        host, origin = (headers.get(n, b"").decode("latin-1").lower() for n in (b"host", b"origin"))
        if not self._access.allows_host(host):
            raise Refused(
                403, f"The Host {host!r} is not this server's. If it is, give --allow-host NAME."
            )
        if origin and not self._access.allows_origin(origin, host, path):
            raise Refused(
                403, f"The Origin {origin!r} is another site. To let it parse, give --allow-origin."
            )
        self._check_size(int(headers.get(b"content-length", 0)))

    def _check_size(self, size: int) -> None:
        if size > (limit := self._access.max_body):
            raise Refused(
                413,
                f"The body is over the limit of {limit:,} bytes. Send less, or raise --max-body.",
                "too-large",
            )
