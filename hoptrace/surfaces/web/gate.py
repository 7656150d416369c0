"""The checks that every request must pass before its body is read."""

from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hoptrace.surfaces.web.access import Access
from hoptrace.surfaces.web.problems import refusal

API_PREFIXES = ("/api/", "/v1/")
RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@dataclass
class Gate:
    app: ASGIApp
    access: Access
    most_requests: int
    open_requests: set[object] = field(default_factory=set)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        request = object()

        async def reply(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            elif not message.get("more_body"):
                # The client's next request can arrive before this handler returns.
                self.open_requests.discard(request)
            await send(message)

        refused = self._refusal(scope)
        if refused is None and scope["path"].startswith(API_PREFIXES):
            self.open_requests.add(request)
        try:
            await (refused or self.app)(scope, receive, reply)
        finally:
            self.open_requests.discard(request)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self.access.knows_host(host):
            return refusal(403, "This server does not go by that name. Start it with --allow-host NAME.")
        if not scope["path"].startswith(API_PREFIXES):
            return None
        own_origins = (None, f"http://{host}", f"https://{host}")
        # A browser sends no Origin when it loads an image or follows a link, but does say where from.
        is_own_site = headers.get("sec-fetch-site") in (None, "same-origin", "none")
        if headers.get("origin") not in own_origins or not is_own_site:
            return refusal(403, "Pages of other sites may not call this server.")
        if (workspace := self.access.workspace_for(headers.get("authorization", ""))) is None:
            message = "Send a valid token, as `Authorization: Bearer TOKEN`."
            return refusal(401, message, {"WWW-Authenticate": "Bearer"})
        if len(self.open_requests) >= self.most_requests:
            return refusal(429, "The server is busy. Try again shortly.", {"Retry-After": "1"})
        scope.setdefault("state", {})["workspace"] = workspace
        return None
