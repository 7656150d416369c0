from argparse import Namespace

from hoptrace.domain.pages import written
from hoptrace.surfaces.cli.output import count, print_json, say, short_path, warn
from hoptrace.surfaces.cli.workspace import filter_of, open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        found = workspace.find(
            arguments.text, regex=arguments.regex, limit=arguments.limit, **filter_of(arguments)
        )
    if arguments.json:
        print_json(found)
        return
    for id, total in found.counts.items():
        say(f"{short_path(id)}: {total:,}", "bold")
        for match in dict.fromkeys(match for match in found.matches if match.document_id == id):
            place = f"{match.page_name()}: " if match.page else f"line {match.line}: " if match.line else ""
            say(f"  {place}{' '.join(match.quote.split())}")
    say(f"{count(found.total, 'time')}, in {len(found.counts):,} of {count(found.searched, 'document')}.")
    if found.capped:
        warn(f"Only the first {len(found.matches):,} are shown. --limit raises that.")
    for id, pages in found.unread_pages.items():
        warn(f"These pages of {short_path(id)} are scans, and could not be searched: {written(pages)}.")
