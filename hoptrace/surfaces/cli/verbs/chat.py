import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from uuid import uuid4

from hoptrace.domain.errors import ModelError, UsageError
from hoptrace.surfaces.cli.answers import print_answer, steps_shown
from hoptrace.surfaces.cli.output import print_json, say, warn
from hoptrace.surfaces.cli.workspace import filter_of, open_workspace, question_options

HELP = """\
Type a question. It may refer to earlier ones, as in "and her father?".
  /help   shows this
  exit    ends the chat; so do quit and Ctrl-D
Filters, effort and the like are set at the start: see `hoptrace chat --help`."""


def run(arguments: Namespace) -> int:
    thread, answers, failed = arguments.thread or uuid4().hex[:8], [], False
    options = question_options(arguments) | filter_of(arguments)
    with open_workspace(arguments) as workspace:
        say(
            f"Ask a question, or type /help or exit. Come back with `hoptrace chat --thread {thread}`.",
            "dim",
            stderr=True,
        )
        for question in _questions():
            try:
                with steps_shown() as show:
                    answers.append(workspace.ask(question, thread=thread, on_progress=show, **options))
            except (ModelError, UsageError) as error:  # one failed turn does not end the conversation
                warn(str(error))
                failed = True
                continue
            if not arguments.json:
                print_answer(answers[-1], arguments.queries)
                say()
    if arguments.json:
        print_json(answers)
    return int(failed)


def _questions() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` its history and editing keys)
    prompt = "> " if sys.stdin.isatty() and sys.stdout.isatty() else ""
    with suppress(EOFError):
        while (line := input(prompt).strip()) not in ("exit", "quit"):
            if line.lower() == "/help":
                say(HELP, stderr=True)
            elif line:
                yield line
