"""The check that a query only reads.

An engine's read-only mode stops writes to the graph, but not access to files, settings or
extensions. This check stops those too, before the engine sees the query.
"""

import re

from hoptrace.domain.errors import QueryError
from hoptrace.stores.cypher_guard.allowed import NOT_READING
from hoptrace.stores.cypher_guard.cost import MAX_CHARACTERS
from hoptrace.stores.cypher_guard.grammar import ReadOnlyGrammar
from hoptrace.stores.cypher_guard.tokens import NOT_TEXT, UNICODE_ESCAPE, refusal

THINKING = re.compile(r"\A.*</think>", re.DOTALL)
FENCE = re.compile(
    r"```+(?:[ \t]*(?:[\w-]*[ \t]*\r?\n|cypher\b))?(.*?)(?:```+|\Z)", re.DOTALL | re.IGNORECASE
)
# Writing clauses count as a start too, so that a write reaches the check whole and is refused.
OPENING = (
    r"(?:(?i:(?:optional\s+)?match\s*(?:\(|\w+\s*=)|(?:create|merge)\s*\(|call\s*(?:\{|[\w.]+\s*[(=])"
    r"|cypher\s+2?5\s+(?=match|optional|unwind|with|return|call|let|\w+\s*=)|(?-i:LET)\s+\w+\s*="
    r"|(?:unwind|with)\s[^\n]*?\sas\s+\w+\s*(?:$|,|match|return|with|where|unwind))"
    rf"|(?:MATCH|UNWIND|WITH|RETURN|CALL|{NOT_READING.pattern})\s)"
)
QUERY_START = re.compile(rf"(?<![\w.]){OPENING}", re.MULTILINE)
CLAUSE_WORDS = (
    f"MATCH|OPTIONAL|WHERE|UNWIND|WITH|RETURN|CALL|YIELD|ORDER|SKIP|LIMIT|UNION|AND|OR|{NOT_READING.pattern}"
)
# A capitalised word that is no keyword, then another word: how a sentence starts, and no line of Cypher.
PROSE = (
    rf"(?!(?i:{CLAUSE_WORDS}|CASE|WHEN|THEN|ELSE|END|NOT|DISTINCT)\b)"
    r"(?:\*\*)?[A-Z][a-z']*(?::| (?!(?i:as)\b)[a-z])"
)
QUERY_END = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|//[^\n]*|/\*.*?\*/"""
    rf"|(?P<end>;(?!\s*(?:{OPENING}|(?i:{CLAUSE_WORDS})\b))|(?<![,{{])\n(?={PROSE}))",
    re.DOTALL,
)


def check_read_only(cypher: str) -> None:
    """Raise `QueryError`, with the cause, unless `cypher` is one statement that only reads the graph."""
    if len(cypher) > MAX_CHARACTERS:
        raise refusal(f"it is over {MAX_CHARACTERS:,} characters long. Pass long lists as parameters.")
    if not cypher.strip():
        raise refusal("it is empty.")
    ReadOnlyGrammar(cypher).statement()


def quote_name(name: str) -> str:
    """A label, type or property in backticks, to be written into a query for either engine."""
    # Neo4j would expand a \u escape even here, and Ladybug has no way to escape one.
    if not name or NOT_TEXT.search(name) or UNICODE_ESCAPE.search(name):
        raise QueryError(f"{name!r} cannot be a label, type or property name. Rename it.")
    return "`" + name.replace("`", "``") + "`"


def extract_query(text: str) -> str:
    """The query in a model's reply, without fence, prose or last semicolon. It still needs checking."""
    text = THINKING.sub("", text).strip()
    if not QUERY_START.match(text):
        fenced = [block for block in FENCE.findall(text) if block.strip()]
        text = next((block for block in fenced if QUERY_START.search(block)), fenced[0] if fenced else text)
        # A comment may hold a keyword, so leading comments go before the start is looked for.
        text = re.sub(r"\A(?:\s*//[^\n]*\n)+", "", text)
        if start := QUERY_START.search(text):
            is_inline_code = text[: start.start()].endswith("`")
            text = text[start.start() :].partition("`")[0] if is_inline_code else text[start.start() :]
    end = next((match.start() for match in QUERY_END.finditer(text) if match["end"]), len(text))
    return text[:end].strip()
