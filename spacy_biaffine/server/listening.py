"""The socket, and the server on it."""

import errno
import ipaddress
import os
import socket

import uvicorn
from starlette.types import ASGIApp

from ..errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """Opened before the model loads, so that a busy port is reported at once."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        raise InputError(f"--host {host}: no such name or address.") from None
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} of {host} is in use. Give another --port.") from None
        cause = os.strerror(error.errno or 0)
        raise InputError(f"Cannot listen on port {port} of {host}: {cause}.") from None
    # Connections inherit it. Without it, each answer's body would wait for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_public(listener: socket.socket) -> bool:
    return not ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def make_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        # A request's address may hold text.
        access_log=False,
        log_level="error",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    return uvicorn.Server(config)
