"""What every request must pass, and the headers that every answer carries."""

import secrets
from collections.abc import Iterable

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD = 500 * 10**6  # bytes; thirty A4 scans at 300 dpi, as PNG, are about 400 MB
MAX_PUZZLE = 4 * 10**9  # bytes, in the files of one puzzle, and so in its archive
MAX_MESSAGE = 10**6  # bytes, of any other request
LIMITS = {"files": MAX_UPLOAD, "archives": MAX_PUZZLE}  # by the last word of the path

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Lets through only requests to one of `hosts`, from its own pages, within the size limits.

    Another site can make a browser send requests here, and can even point its own name at this
    computer. So the Host must be ours and any Origin the same. `prefix` is the secret that every
    path must begin with. The path `ticket` leads there, once: it is for the browser's command line,
    which the other users of this computer can read.
    """

    def __init__(self, app: ASGIApp, hosts: Iterable[str], prefix: str, ticket: str) -> None:
        self.app, self.hosts, self.prefix = app, frozenset(hosts), prefix
        self.ticket: str | None = ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope)
        app = PlainTextResponse(refusal[1], refusal[0]) if refusal else self.app
        if self.ticket and secrets.compare_digest(scope["path"].encode(), self.ticket.encode()):
            app, self.ticket = RedirectResponse(f"{self.prefix}/", 303), None
        await app({**scope, "root_path": self.prefix}, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self.hosts:
            return 403, "This is not the address that polypuzzle printed."
        is_visit = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_visit
        if is_foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "Requests from other sites are refused."
        start = (scope["path"] + "/")[: len(self.prefix) + 1]
        if not secrets.compare_digest(start.encode(), f"{self.prefix}/".encode()):
            return 403, "Use the whole address that polypuzzle printed, or scan its QR code."
        if "transfer-encoding" in headers:
            return 411, "A request must say how long it is."
        limit = LIMITS.get(scope["path"].rpartition("/")[2], MAX_MESSAGE)
        if int(headers.get("content-length", 0)) > limit:
            return 413, f"That is past the limit of {limit // 10**6:,} MB at a time."
        return None
