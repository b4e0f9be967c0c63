"""Listening on a port."""

import errno
import ipaddress
import secrets
import socket

import uvicorn
from fastapi import FastAPI

from socialpref.base.errors import InputError, quote

_MOST_CONNECTIONS = 100


def listen(host: str, port: int) -> socket.socket:
    """Take the port now, so that a busy one is found before any slow work."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host:  # The system would take it for every interface.
        raise InputError("--host is empty")
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use; pass another --port, or 0 for any") from None
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"cannot listen on {quote(host)}, port {port}: {cause}") from None


def address_of(listener: socket.socket, token: str | None = None) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/" + (
        f"?token={token}" if token else ""
    )


def token_for(listener: socket.socket) -> str | None:
    """Make a secret for the address, if other machines can reach the port."""
    is_private = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    return None if is_private else secrets.token_hex(24)


def make_server(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
    )
    return uvicorn.Server(config)
