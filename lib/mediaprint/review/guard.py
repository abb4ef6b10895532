"""Only the page that was opened from the printed address may ask anything."""

import hmac
import secrets
from collections.abc import Callable, Iterable
from typing import Any

from werkzeug.exceptions import Forbidden
from werkzeug.utils import redirect
from werkzeug.wrappers import Request

LOOPBACK_NAMES = ("127.0.0.1", "localhost")
HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; "
        "media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]


class Guard:
    """WSGI middleware. The token leads every path: a cookie would also go to every other server on this host."""

    def __init__(self, app: Callable[..., Iterable[bytes]]) -> None:
        self.app, self.token = app, secrets.token_urlsafe(24)
        # Other users can read a browser's command line, so what is put there works only once.
        self.ticket = secrets.token_urlsafe(24)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            ours = {name for name, _ in HEADERS}
            return start_response(status, [*(one for one in headers if one[0] not in ours), *HEADERS], *rest)

        first, slash, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if not _is_from_here(Request(environ), is_page=not rest):
            return Forbidden("This page answers only itself, at its own address.")(environ, start)
        if _equal(first, self.ticket):
            self.ticket = secrets.token_urlsafe(24)
            return redirect(f"/{self.token}/")(environ, start)
        if not _equal(first, self.token):
            return Forbidden("Open the whole address that `mediaprint review` printed.")(environ, start)
        if not slash:
            return redirect(f"/{self.token}/")(environ, start)
        return self.app(environ | {"SCRIPT_NAME": f"/{self.token}", "PATH_INFO": f"/{rest}"}, start)


def _is_from_here(request: Request, is_page: bool) -> bool:
    """Any port will do, since an SSH tunnel may change it."""
    host = request.headers.get("Host", "")
    name, _, port = host.partition(":")
    is_link = is_page and request.headers.get("Sec-Fetch-Mode") == "navigate"
    return (
        name in LOOPBACK_NAMES
        and (not port or port.isdecimal())
        and request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        and (is_link or request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin"))
    )


def _equal(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
