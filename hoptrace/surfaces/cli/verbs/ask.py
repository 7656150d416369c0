import time
from argparse import Namespace
from pathlib import Path

from hoptrace.domain.questions import check_question
from hoptrace.domain.sheets import format_of
from hoptrace.surfaces.cli.answers import print_answer, steps_shown
from hoptrace.surfaces.cli.output import print_json, warn
from hoptrace.surfaces.cli.workspace import filter_of, open_workspace, question_options


def run(arguments: Namespace) -> None:
    check_question(arguments.question)
    if arguments.out:
        format_of(arguments.out)
    with open_workspace(arguments) as workspace, steps_shown() as show:
        started = time.monotonic()
        answer = workspace.ask(
            arguments.question,
            thread=arguments.thread,
            on_progress=show,
            **question_options(arguments),
            **filter_of(arguments),
        )
        if arguments.html:
            from hoptrace.surfaces.web.answer_file import answer_html

            page = answer_html(workspace, answer, time.monotonic() - started)
            Path(arguments.html).expanduser().write_text(page, encoding="utf-8")
    if arguments.out and answer.tables:
        answer.tables[0].save(arguments.out)
    elif arguments.out:
        warn(f"This answer rests on no table, so {arguments.out} was not written.")
    if arguments.json:
        print_json(answer)
    else:
        print_answer(answer, arguments.queries)
