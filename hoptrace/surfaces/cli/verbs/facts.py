from argparse import Namespace

from hoptrace.domain.errors import UsageError
from hoptrace.surfaces.cli.output import print_json, print_table, say, short_path
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    if bool(arguments.name) == arguments.dropped:
        raise UsageError("Give an entity's name, or --dropped.")
    with open_workspace(arguments) as workspace:
        if arguments.dropped:
            found: object = (dropped := workspace.dropped())
            header = ["in", "dropped", "why"]
            rows = [[short_path(own.document_id), own.item, own.reason] for own in dropped]
        elif arguments.mentions:
            found = mentions = workspace.mentions(arguments.name)
            header = ["mention", "entity", "in", "quote"]
            rows = [[own.id, own.entity or "", short_path(own.document_id), own.quote] for own in mentions]
        else:
            found = facts = workspace.facts(arguments.name)
            header = ["id", "fact", "held", "in"]
            rows = [
                [
                    own.id,
                    f"{own.subject} {own.relation} {own.object}"
                    + " (outside the schema)" * own.outside_schema,
                    own.time,
                    ", ".join(dict.fromkeys(citation.name for citation in own.citations)),
                ]
                for own in facts
            ]
    if arguments.json:
        print_json(found)
    else:
        print_table(header, rows) if rows else say("There are none.")
