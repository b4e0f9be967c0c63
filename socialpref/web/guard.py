"""What every request must pass, so that no other site can use the server through a browser."""

import ipaddress
import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from socialpref.web.refusals import refusal

MAX_REQUEST_BYTES = 2048

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERY_INTERFACE = ("0.0.0.0", "::")
_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::[0-9]{1,5})?")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Middleware for a server that listens on ``host``.

    With a ``token``, a browser must bring it once in the address, and keeps it as a cookie.
    """

    def __init__(self, app: ASGIApp, host: str, token: str | None = None) -> None:
        self._app, self._host, self._token = app, host.lower(), token
        # A browser sends a host's cookies to all its ports, so each server names its own.
        self._cookie = f"socialpref-{secrets.token_hex(4)}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
                if self._is_token(HTTPConnection(scope).query_params.get("token")):
                    cookie = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax"
                    MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (fault := self._fault(scope)):
            app = refusal(scope["path"], *fault)
        await app(scope, receive, send_with_headers)

    def _fault(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return 403, "the Host header does not name this server"
        if not self._is_admitted(HTTPConnection(scope)):
            return 403, "open the whole address that the server printed, with its token"
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}" or (
            from_elsewhere and scope["path"] != "/"  # A link to the front page does no harm.
        ):
            return 403, "requests from other sites are refused"
        # The HTTP server holds a body to its stated length, so only that needs a look.
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not re.fullmatch("[0-9]{1,20}", length):
            return 411, "a request must state its length"
        if int(length) > MAX_REQUEST_BYTES:
            return 413, f"a request may hold at most {MAX_REQUEST_BYTES:,} bytes"
        is_json = headers.get("content-type", "").partition(";")[0].strip() == "application/json"
        if scope["method"] == "POST" and not is_json:
            return 415, "a request must be application/json"
        return None

    def _is_admitted(self, request: HTTPConnection) -> bool:
        """The style sheets and scripts hold nothing of the logs, and a refusal needs them."""
        given = request.query_params.get("token"), request.cookies.get(self._cookie)
        is_static = request.scope["path"].startswith("/static/")
        return self._token is None or is_static or any(map(self._is_token, given))

    def _is_token(self, given: str | None) -> bool:
        if self._token is None or given is None:
            return False
        return secrets.compare_digest(given.encode(errors="replace"), self._token.encode())

    def _is_ours(self, host: str) -> bool:
        found = _HOST.fullmatch(host)
        name = (found["v6"] or found["name"]) if found else None
        if name in (*_LOOPBACK, self._host):
            return True
        # Another site can point its own name at this machine, but it cannot own an address.
        return self._host in _EVERY_INTERFACE and name is not None and _is_address(name)


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
