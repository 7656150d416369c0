"""The verbs and their flags. A flag whose name is a setting's overrides that setting."""

from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable
from typing import NoReturn

ABLATIONS = ("schema", "communities", "reflection", "explorer", "planner", "repair", "one-shot")
SCOPES = ("auto", "local", "global", "hybrid")
NEW_TYPES = ("auto", "ask", "frozen")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"hoptrace: {message}. See `{self.prog} --help`.\n")


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version  # too slow to import for every command

        print(f"hoptrace {version('hoptrace')}")
        parser.exit()


def _pair(given: str) -> tuple[str, str]:
    key, equals, value = given.partition("=")
    if not (key.strip() and equals):
        raise ArgumentTypeError(f"{given!r} is not KEY=VALUE")
    return key.strip(), value.strip()


def build_parser() -> ArgumentParser:
    parser = _Parser(prog="hoptrace", description="Multi-hop answers over your documents, with their proof.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    verbs = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def verb(name: str, summary: str, module: str | None = None) -> ArgumentParser:
        command = verbs.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        command.set_defaults(module=module or name)
        common = command.add_argument_group("common options")
        common.add_argument("--workspace", metavar="DIR", help="the knowledge base (default: .hoptrace)")
        common.add_argument("--tenant", metavar="NAME", help="a separate knowledge base within it")
        common.add_argument("--model", metavar="NAME", help="the chat model (default: none)")
        common.add_argument("--embedder", metavar="NAME", help="a hub name, a folder, or openai:NAME")
        common.add_argument("--json", action="store_true", help="print one JSON value")
        return command

    index = verb("index", "add files and folders to the workspace")
    index.add_argument("paths", nargs="+", metavar="PATH")
    index.add_argument("--sync", action="store_true", help="also drop documents whose files are gone")
    index.add_argument(
        "--meta",
        action="append",
        type=_pair,
        metavar="KEY=VALUE",
        help="metadata for each document; KEY= takes it away",
    )
    index.add_argument("--encoding", metavar="NAME", help="of the text files, where the guess is wrong")
    index.add_argument("--ray", metavar="ADDRESS", help="read, embed and extract on this Ray cluster")
    _add_store_flags(index)
    _add_construction_flags(index)

    remove = verb("remove", "delete documents or imported files, and all that came from them")
    remove.add_argument("ids", nargs="*", metavar="DOCUMENT_ID", help="an id, or a file's or folder's path")
    remove.add_argument(
        "--purge", action="store_true", help="also clear removed text from every file, and delete all threads"
    )

    _add_store_flags(verb("rebuild", "make the stores again from the ledger; --embedder switches to another"))

    load = verb("import", "add triples, or nodes and relationships", "import_graph")
    load.add_argument("files", nargs="+", metavar="FILE")
    _add_store_flags(load)

    attach = verb("attach", "ask about an existing Neo4j database, read-only; run it again to refresh")
    attach.add_argument(
        "url", nargs="?", metavar="URL", help="bolt://HOST:PORT/DATABASE (default: NEO4J_URI)"
    )
    attach.add_argument(
        "--sample", type=int, default=10_000, metavar="N", help="nodes a label to learn from (default: 10000)"
    )

    tenants = verb("tenants", "list the workspace's tenants, or drop one")
    tenants.add_argument("--drop", metavar="NAME", help="remove this tenant and all that it holds")

    ask = verb("ask", "answer a question, with its proof")
    ask.add_argument("question", metavar="QUESTION")
    ask.add_argument(
        "--out", metavar="FILE", help="also save the first table that it rests on, as review does"
    )
    ask.add_argument("--html", metavar="FILE", help="also write the answer and its proof as one page")
    for command in (ask, verb("chat", "ask questions one after another, on one thread")):
        _add_question_flags(command)
        _add_filter_flags(command)
        command.add_argument("--thread", metavar="ID", help="remember earlier questions under this name")
        command.add_argument("--queries", action="store_true", help="show each hop's Cypher")

    _add_review_flags(verb("review", "put questions to every document, and make a table of the answers"))

    flag = verb("correct", "set one cell of a review for good").add_argument
    flag("document", metavar="DOCUMENT", help="its id, path or name")
    flag("column", metavar="COLUMN")
    flag("value", metavar="VALUE", help="an empty one says that the document does not have it")
    flag("--quote", metavar="TEXT", help="the document's words that show it")

    tables = verb("tables", "list the tables that sql can query")
    sql = verb("sql", "run a read-only SQLite query on the documents' tables, and on reviews")
    sql.add_argument("query", metavar="QUERY")
    for command in (tables, sql):
        command.add_argument("--as-of", metavar="DATE", help="leave out documents dated after this")
        _add_filter_flags(command)

    threads = verb("threads", "list the threads that ask and chat remember, or delete one")
    threads.add_argument("--delete", metavar="NAME", help="forget this thread")

    replay = verb("replay", "check that an answer saved with --json still holds")
    replay.add_argument("file", metavar="FILE")

    _add_evaluation_flags(verb("eval", "measure retrieval and answers on labelled questions", "evaluate"))

    schema = verb("schema", "show the types and their counts, or rule on proposed ones")
    schema.add_argument(
        "--accept", nargs="+", default=[], metavar="TYPE", help="admit these, with their facts"
    )
    schema.add_argument("--reject", nargs="+", default=[], metavar="TYPE", help="keep these out")
    schema.add_argument(
        "--drop", nargs="+", default=[], metavar="COLUMN", help="delete these, with their cells"
    )
    schema.add_argument(
        "--new-types", dest="policy", choices=NEW_TYPES, help="what becomes of proposed types"
    )

    merges = verb("merges", "list the names that were merged into one entity, or undo a merge")
    merges.add_argument("name", nargs="?", metavar="NAME", help="only this entity, document by document")
    merges.add_argument("--undo", nargs="+", default=[], metavar="ID", help="split these off for good")

    facts = verb("facts", "list an entity's facts or mentions, or what extraction dropped")
    facts.add_argument("name", nargs="?", metavar="NAME", help="an entity's name or id")
    shown = facts.add_mutually_exclusive_group()
    shown.add_argument("--mentions", action="store_true", help="its mentions, in place of its facts")
    shown.add_argument("--dropped", action="store_true", help="what the graph does not hold, and why")

    corrections = verb("corrections", "correct the graph, or list the corrections")
    change = corrections.add_mutually_exclusive_group()
    change.add_argument("--retract", metavar="FACT", help="take the fact with this id out")
    change.add_argument("--add", nargs=3, metavar=("SUBJECT", "RELATION", "OBJECT"), help="add a fact")
    change.add_argument("--merge", nargs=2, metavar="ENTITY", help="make two entities one")
    change.add_argument("--split", nargs="+", metavar=("ENTITY", "MENTION"), help="split these mentions off")
    change.add_argument("--undo", metavar="ID", help="undo a correction")
    corrections.add_argument("--from", dest="valid_from", metavar="DATE", help="when the added fact began")
    corrections.add_argument("--until", dest="valid_to", metavar="DATE", help="when it ended")
    corrections.add_argument("--reason", default="", help="it is shown with the correction")

    tree = verb("communities", "show the knowledge tree, or open one community")
    tree.add_argument("id", nargs="?", metavar="ID")
    tree.add_argument(
        "--depth", type=int, metavar="N", help="levels to show (default: 1, and all with --json)"
    )
    tree.add_argument("--rebuild", action="store_true", help="detect the communities anew")
    tree.add_argument("--method", dest="communities", choices=("leiden", "dual"), help="with --rebuild")

    search = verb("search", "list the passages that answer a query together")
    search.add_argument("query", metavar="QUERY")
    search.add_argument("--as-of", metavar="DATE", help="leave out documents dated after this")
    _add_filter_flags(search)
    search.add_argument("-k", type=int, default=5, metavar="N", help="how many passages (default: 5)")

    find = verb("find", "count and list every occurrence of a text")
    find.add_argument("text", metavar="TEXT", help="in any letter case, and with any white space")
    find.add_argument("--regex", action="store_true", help="TEXT is a regular expression")
    find.add_argument("--limit", type=int, default=200, metavar="N", help="lines to show (default: 200)")
    _add_filter_flags(find)

    outline, read = (
        verb("outline", "show a document's sections and their pages"),
        verb("read", "print a document"),
    )
    for command in (outline, read):
        command.add_argument("document", metavar="DOCUMENT", help="its id, path or name")
    outline.add_argument("--depth", type=int, metavar="N", help="levels to show (default: all)")
    read.add_argument("--pages", metavar="PAGES", help="only these pages or slides, such as 12 or 3-5,9")

    _add_status_flags(verb("status", "show what the workspace holds, its health and its cost"))

    cypher = verb("cypher", "run a read-only Cypher query")
    cypher.add_argument("query", metavar="QUERY")
    cypher.add_argument("--parameters", metavar="JSON", default="{}", help="values for its $parameters")

    _add_serving_flags(verb("serve", "open the web page, and serve the HTTP API"))
    verb("mcp", "serve the workspace to an agent, over standard input and output")

    flag = verb("export", "write the graph as GraphML, triples, or CSV for Neo4j").add_argument
    flag("file", metavar="FILE", help=".graphml; .jsonl, .csv or .tsv for triples; a folder for Neo4j's CSV")
    flag("--names", action="store_true", help="documents and the names in them, in place of the facts")
    return parser


def _add_review_flags(command: ArgumentParser) -> None:
    flag = command.add_argument
    flag("columns", nargs="+", metavar="COLUMNS", help="a YAML or JSON file, or NAME=QUESTION for each")
    flag("--out", metavar="FILE", help="save the table as .xlsx, .csv, .tsv or .json")
    flag("--in-part", action="store_true", help="read only each document's likeliest passages")
    flag("--as-of", metavar="DATE", help="leave out documents dated after this")
    flag("--ray", metavar="ADDRESS", help="extract on this Ray cluster")
    _add_filter_flags(command)
    _add_cost_flags(command.add_argument_group("with a chat model").add_argument)


def _add_cost_flags(flag: Callable[..., object]) -> None:
    flag("--dry-run", action="store_true", help="estimate calls, tokens and cost; add nothing")
    flag("--yes", action="store_true", help="at a terminal, do not ask before a run that is dear")
    flag("--max-tokens", type=int, metavar="N", help="stop before this run passes N tokens")
    flag("--max-cost", type=float, metavar="USD", help="stop before this run passes this cost")
    flag("--price", metavar="IN,OUT", help="US dollars for a million tokens")
    flag("--concurrency", type=int, metavar="N", help="calls at a time (default: 4)")
    flag("--timeout", type=float, metavar="SECONDS", help="for one call (default: 300)")


def _add_store_flags(command: ArgumentParser) -> None:
    flag = command.add_argument_group("stores, remembered by the workspace").add_argument
    flag("--graph-store", metavar="URL", help="a Neo4j URL, neo4j for NEO4J_URI, or embedded (default)")
    flag("--vector-store", metavar="URL", help="a Chroma server's URL, or embedded (default)")


def _add_serving_flags(command: ArgumentParser) -> None:
    flag = command.add_argument
    flag("--host", default="127.0.0.1", metavar="ADDRESS", help="any but loopback needs HOPTRACE_TOKEN")
    flag("--port", type=int, default=8642, metavar="N", help="0 takes a free one (default: 8642)")
    flag("--allow-host", nargs="+", default=[], metavar="NAME", help="other names that clients call it by")
    flag("--workers", type=int, default=8, metavar="N", help="questions answered at a time (default: 8)")
    flag("--max-requests", type=int, default=128, metavar="N", help="running or waiting (default: 128)")
    flag("--max-upload", type=int, default=200, metavar="MB", help="in one request (default: 200)")
    flag("--no-browser", action="store_true", help="do not open the page")


def _add_status_flags(command: ArgumentParser) -> None:
    command.add_argument("--check", action="store_true", help="compare the stores with the ledger")
    command.add_argument("--documents", action="store_true", help="list the documents")
    flag = command.add_argument_group("warn past").add_argument
    flag("--warn-stale-days", type=float, metavar="DAYS", help="that a summary is stale (default: 30)")
    flag("--warn-low-confidence", type=float, metavar="SHARE", help="of statements (default: 0.05)")
    flag("--warn-seconds", type=float, metavar="SECONDS", help="for a route, at p95 (default: 5)")
    flag("--warn-cost", type=float, metavar="USD", help="for one question (default: 0.5)")


def _add_filter_flags(command: ArgumentParser) -> None:
    flag = command.add_argument_group("use only some documents").add_argument
    flag("--in", dest="documents", action="append", metavar="PATTERN", help="an id, path, folder or glob")
    flag(
        "--where", action="append", type=_pair, metavar="KEY=VALUE", help="metadata; repeat a key for any of"
    )


def _add_question_flags(command: ArgumentParser) -> None:
    flag = command.add_argument
    flag(
        "--mode", choices=("reject", "open"), default="reject", help="open: answer even where evidence lacks"
    )
    flag("--effort", choices=("fast", "auto", "deep"), default="auto", help="fast: at most one chat call")
    flag(
        "--scope", choices=SCOPES, default="auto", help="global: by communities; local: by passages and facts"
    )
    flag("--as-of", metavar="DATE", help="answer as things stood on this date")
    flag("--instructions", metavar="TEXT", help="for the chat model: tone, language or form")


def _add_evaluation_flags(command: ArgumentParser) -> None:
    flag = command.add_argument
    flag("data", metavar="DATA", help="a folder with questions.jsonl and a corpus, or a benchmark's file")
    _add_question_flags(command)
    flag("--limit", type=int, metavar="N", help="only N questions, spread over the file")
    flag("--seed", type=int, metavar="N", help="draw those of --limit at random, by this seed")
    flag("--questions", metavar="FILE", help="in place of the folder's questions.jsonl")
    flag("--characters", type=int, default=6000, metavar="N", help="to find evidence in (default: 6000)")
    flag("--baseline", choices=("rag",), help="also answer by plain RAG: one search and one call")
    flag("--type", metavar="NAME", help="only questions of this type")
    flag("--search-only", action="store_true", help="score retrieval, and ask nothing")
    flag("--judge", action="store_true", help="have the chat model grade each answer")
    flag("--jobs", type=int, default=1, metavar="N", help="questions at a time (default: 1)")
    flag("--out", metavar="DIR", help="keep each result and a chart here, and resume from them")
    flag("--no-titles", action="store_true", help="index the corpus without its titles")
    flag("--lower-case", action="store_true", help="ask in lower case")
    flag("--withhold", action="store_true", help="leave one supporting passage of each question out")
    flag("--ablate", nargs="+", default=[], choices=ABLATIONS, help="also run without each of these")
    flag("--anonymise", type=int, metavar="N", help="DATA is any text: hide its names, and make N questions")
    flag("--grid", action="store_true", help="also run a grid of repairs by passes")
    flag("--dry-run", action="store_true", help="estimate calls, tokens and cost; spend nothing")
    flag("--max-cost", type=float, metavar="USD", help="stop before this run passes this cost")
    flag("--price", metavar="IN,OUT", help="US dollars for a million tokens")


def _add_construction_flags(index: ArgumentParser) -> None:
    flag = index.add_argument_group("with a chat model").add_argument
    flag("--index-model", metavar="NAME", help="extract with this model, or none (default: --model)")
    flag("--summaries", choices=("lazy", "eager"), help="eager: summarise every community now")
    _add_cost_flags(flag)
    flag("--batch-tokens", type=int, metavar="N", help="passage tokens in one call (default: 3000)")
    flag("--examples", action=BooleanOptionalAction, help="show the schema's examples (default: yes)")
    flag("--consensus", action=BooleanOptionalAction, help="keep what two prompts in three agree on")

    flag = index.add_argument_group("remembered by the workspace").add_argument
    flag("--schema", metavar="NAME|FILE", help="general (default), legal, finance, medical or a file")
    flag("--communities", choices=("leiden", "dual"), help="how communities are found (default: leiden)")
    flag("--new-types", choices=NEW_TYPES, help="what becomes of proposed types (default: auto)")
    flag("--type-confidence", type=float, metavar="P", help="that a new type needs (default: 0.85)")
    flag("--type-support", type=int, metavar="N", help="documents that a new type needs (default: 2)")
    flag("--min-confidence", type=float, metavar="P", help="hide facts below it (default: 0.7)")
    flag("--min-mentions", type=int, metavar="N", help="hide entities in fewer passages (default: 1)")
    flag("--drop-isolated", action=BooleanOptionalAction, help="hide entities that have no fact")
