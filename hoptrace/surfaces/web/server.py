"""The socket, and the server that runs an app on it."""

import socket

import uvicorn
from starlette.types import ASGIApp

from hoptrace.domain.errors import HoptraceError, UsageError

GRACE_SECONDS = 2
# Longer than clients and proxies keep an idle connection, or one would reuse it just as it is closed.
IDLE_SECONDS = 75


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything slow happens, so that a port in use is reported at once."""
    if not 0 <= port <= 65535:
        raise UsageError(f"The port must be from 0 to 65535, not {port}.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        reason = str(error.strerror).split(" (while")[0]
        raise HoptraceError(
            f"Cannot listen on {host}, port {port}: {reason}.", "Try another --port."
        ) from error
    # Connections inherit it. Without it, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws="none",
        server_header=False,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    return uvicorn.Server(config)
