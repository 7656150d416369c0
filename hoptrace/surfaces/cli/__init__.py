"""The command line. Each verb is a module of `verbs`, imported only when it runs."""

import atexit
import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from hoptrace.domain.errors import HoptraceError, UsageError
from hoptrace.domain.questions import is_text
from hoptrace.surfaces.cli.arguments import build_parser
from hoptrace.surfaces.cli.plain import inert

OBJECTS_BETWEEN_COLLECTIONS = 50_000
# A path may hold any bytes. Every other argument must be text.
PATHS = {
    "paths",
    "files",
    "file",
    "data",
    "ids",
    "documents",
    "workspace",
    "out",
    "html",
    "schema",
    "examples",
}


def _collect_less() -> None:
    """Python would scan the libraries' objects again and again as they load, and once more at exit."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _check_text(arguments: Namespace) -> None:
    for name in vars(arguments).keys() - PATHS:
        value = getattr(arguments, name)
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and not is_text(text):
                raise UsageError(f"{text!r} is not valid text. Check the encoding that it was sent in.")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if argv is None:  # run as a program, not called from Python
        _collect_less()
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a console that lacks a character must not end the run
            stream.reconfigure(errors="backslashreplace")
    try:
        _check_text(arguments)
        verb = import_module(f"hoptrace.surfaces.cli.verbs.{arguments.module}")
        return int(verb.run(arguments) or 0)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (HoptraceError, OSError) as error:
        print(f"hoptrace: {inert(' '.join(str(error).splitlines()))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        print("hoptrace: interrupted. What was done is kept.", file=sys.stderr, flush=True)
        os._exit(130)  # a normal exit would wait for calls in flight; the stores survive a kill
