import sys
from argparse import Namespace
from contextlib import ExitStack, redirect_stdout

from hoptrace.domain.schema import Proposal
from hoptrace.ingest.discovery import find_files
from hoptrace.ingest.text_file import check_encoding
from hoptrace.settings import load_settings
from hoptrace.surfaces.cli.construction import ask_about, show_estimate, show_typed_graph, warn_of_what_waits
from hoptrace.surfaces.cli.output import count, print_json, progress_bars, say, short_path, warn
from hoptrace.surfaces.cli.workspace import by_key, open_workspace, settings_of, workspace_folder
from hoptrace.tools.schemas.loader import load_schema


def run(arguments: Namespace) -> int:
    arguments.index_model = arguments.index_model or arguments.model  # either outranks HOPTRACE_INDEX_MODEL
    find_files(arguments.paths, workspace_folder(arguments))  # a mistyped path must create no workspace
    if (seed := load_settings(settings_of(arguments)).seed) is not None:
        load_schema(seed)  # nor must a mistake in the schema
    if arguments.encoding:
        check_encoding(arguments.encoding)
    if arguments.dry_run:
        return show_estimate(arguments)
    with open_workspace(arguments, create=True) as workspace, ExitStack() as bars:
        show = bars.enter_context(progress_bars())

        def approve(proposal: Proposal) -> bool | None:
            bars.close()  # they would draw over the question
            return ask_about(proposal)

        # Ray tells of a lost worker on standard output, which must hold only the JSON.
        with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
            report = workspace.index(
                arguments.paths,
                sync=arguments.sync,
                metadata=by_key(arguments.meta),
                encoding=arguments.encoding,
                on_progress=show,
                approve=approve,
            )
    for failure in report.failures:
        warn(f"{short_path(failure.source)}: {failure.reason}")
    if arguments.json:
        print_json(report)
    else:
        removed = f", {report.removed:,} removed" if report.removed else ""
        say(
            f"{count(report.added, 'document')} added, {report.changed:,} changed, "
            f"{report.unchanged:,} unchanged{removed}; {count(report.passages, 'new passage')}."
        )
        show_typed_graph(report)
    warn_of_what_waits(report)
    return 1 if report.failures or report.stopped_at_limit else 0
