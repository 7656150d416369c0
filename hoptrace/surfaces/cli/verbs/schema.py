from argparse import Namespace

from hoptrace.surfaces.cli.output import print_json, print_table, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        if arguments.accept or arguments.reject or arguments.policy or arguments.drop:
            workspace.change_schema(
                accept=arguments.accept,
                reject=arguments.reject,
                new_types=arguments.policy,
                drop=arguments.drop,
            )
        schema = workspace.schema()
    if arguments.json:
        print_json(schema)
        return
    say(f"Schema {schema.name}, version {schema.version}; new types: {schema.new_types}.")
    print_table(
        ["kind", "name", "count", "origin", "description"],
        [(t.kind, t.name, f"{t.count:,}", t.origin, t.description) for t in schema.types],
    )
    if schema.waiting:
        say("\nNot in the schema; their facts are held aside. Admit one with --accept NAME.")
        print_table(
            ["kind", "name", "documents", "confidence", "standing", "description"],
            [(p.kind, p.name, p.support, p.confidence, p.standing, p.description) for p in schema.waiting],
        )
    if schema.columns:
        say("\nThe columns of reviews:")
        print_table(
            ["column", "type", "cells", "question"],
            [
                (c.name, c.type, ", ".join(f"{n:,} {own}" for own, n in c.cells.items()), c.question)
                for c in schema.columns
            ],
        )
    if len(schema.history) > 1:
        say()
        print_table(["version", "change"], [(entry.version, entry.change) for entry in schema.history])
