import sys
import webbrowser
from argparse import Namespace
from contextlib import ExitStack, suppress

from hoptrace.domain.errors import UsageError
from hoptrace.settings import environment, load_settings
from hoptrace.surfaces.cli.output import print_json, say
from hoptrace.surfaces.cli.workspace import open_workspace
from hoptrace.surfaces.web.access import Access, is_loopback, tenants_by_token
from hoptrace.surfaces.web.app import Capacity, build_app
from hoptrace.surfaces.web.server import address_of, listen, server_for


def run(arguments: Namespace) -> None:
    for name in ("workers", "max_requests", "max_upload"):
        if getattr(arguments, name) < 1:
            raise UsageError(f"--{name.replace('_', '-')} must be at least 1.")
    tenant = load_settings({"tenant": arguments.tenant}).tenant
    tokens = tenants_by_token(environment(), tenant)
    if not tokens and not all(map(is_loopback, [arguments.host, *arguments.allow_host])):
        raise UsageError(
            "Other machines could reach this server, so it needs a token."
            " Set HOPTRACE_TOKEN, for example to the output of `openssl rand -hex 24`."
        )
    with ExitStack() as stack:
        listener = stack.enter_context(listen(arguments.host, arguments.port))
        workspaces = {
            name: stack.enter_context(
                open_workspace(Namespace(**vars(arguments) | {"tenant": name}), create=True)
            )
            for name in set(tokens.values()) or {tenant}
        }
        access = Access(
            {token: workspaces[name] for token, name in tokens.items()} or workspaces[tenant],
            [arguments.host, *arguments.allow_host],
        )
        app = build_app(access, Capacity(arguments.workers, arguments.max_requests, arguments.max_upload))
        url = address_of(listener)
        if arguments.json:
            print_json({"url": url})
        else:
            say(f"Serving at {url}. Press Ctrl-C to stop.")
        sys.stdout.flush()
        if sys.stdout.isatty() and not tokens and not arguments.no_browser:
            _open_page(url)
        with suppress(KeyboardInterrupt):
            server_for(app).run([listener])


def _open_page(url: str) -> None:
    # With no desktop, `webbrowser` would start a text browser that takes over the terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & environment().keys():
        webbrowser.open(url)
