import json
from argparse import Namespace
from pathlib import Path

from hoptrace.domain.errors import InputError
from hoptrace.ingest.text_file import read_text
from hoptrace.surfaces.cli.output import print_json, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> int:
    try:
        saved = json.loads(read_text(Path(arguments.file).expanduser()))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{arguments.file} is not JSON. Save an answer with `hoptrace ask QUESTION --json`."
        ) from error
    with open_workspace(arguments) as workspace:
        replay = workspace.replay(saved)
    if arguments.json:
        print_json(replay)
    else:
        for check in replay.checks:
            say(
                f"changed  {check.subject}: {check.problem}" if check.problem else f"same     {check.subject}"
            )
        say(
            "The answer still holds." if replay.holds else "The answer no longer holds as it was saved.",
            "bold",
        )
    return 0 if replay.holds else 1
