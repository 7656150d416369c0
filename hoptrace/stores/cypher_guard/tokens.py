"""The Cypher tokenizer. Text that Ladybug and Neo4j would tokenize differently is refused."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hoptrace.domain.errors import QueryError

TOKEN = re.compile(
    r"""
      (?P<space>[ \t\n\r\f\xa0\u3000]+)
    | (?P<comment>//[^\n]*|/\*.*?\*/)
    | (?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")
    | (?P<quoted>(?:`[^`]*`)+)
    | (?P<number>(?:0x[0-9a-fA-F]+|0o[0-7]+|(?:[0-9]*\.)?[0-9](?:_?[0-9])*(?:[eE][+-]?[0-9]+)?)(?!\w))
    | (?P<word>[^\W\d]\w*)
    | (?P<parameter>\$(?:\w+|(?:`[^`]*`)+|(?=\()))
    | (?P<symbol>\.\.|<>|<=|>=|!=|=~|:=|::|\|\||(?!/\*)[-+*/%^=<>()\[\]{},.:;|&!])
    """,
    re.VERBOSE | re.DOTALL,
)
# Neo4j expands these escapes before it reads anything else, even in names and comments.
UNICODE_ESCAPE = re.compile(r"\\u+[0-9a-fA-F]{4}")
ESCAPED_DELIMITER = re.compile(r"\\u+00(?:22|27|5c)", re.IGNORECASE)
NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
UNCLOSED = {"'": "a string", '"': "a string", "`": "a quoted name", "/": "a comment"}


@dataclass(frozen=True, slots=True)
class Token:
    kind: str  # a group of TOKEN, or "end"
    text: str
    offset: int

    @property
    def key(self) -> str:
        """What keywords and symbols are compared with."""
        return self.text.upper() if self.kind in ("word", "symbol") and self.text.isascii() else ""

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def name(self) -> str:
        return self.text[1:-1].replace("``", "`") if self.kind == "quoted" else self.text


def refusal(cause: str) -> QueryError:
    return QueryError(f"Query refused: {cause}")


def _not_understood(offset: int, detail: str) -> QueryError:
    """Only an engine can say that a query is invalid: the check knows just part of Cypher."""
    return refusal(
        f"the read-only check stops at character {offset + 1}: {detail}. "
        "Look for a slip there, or write that part in plainer Cypher."
    )


def tokenize(cypher: str) -> Iterator[Token]:
    if NOT_TEXT.search(cypher):
        raise refusal("it holds a NUL or a broken character. Pass such a value as a parameter.")
    offset = 0
    while offset < len(cypher):
        match = TOKEN.match(cypher, offset)
        if match is None or match.lastgroup is None:
            if unclosed := UNCLOSED.get(cypher[offset]):
                raise refusal(f"{unclosed} that opens at character {offset + 1} is never closed.")
            raise _not_understood(offset, f"found {cypher[offset : offset + 12]!r}")
        token = Token(match.lastgroup, match[0], offset)
        _check_unambiguous(token)
        if token.kind not in ("space", "comment"):
            yield token
        offset = match.end()


def _check_unambiguous(token: Token) -> None:
    if (ESCAPED_DELIMITER if token.kind == "string" else UNICODE_ESCAPE).search(token.text):
        raise refusal("a \\u escape could end a string, name or comment early. Write the character itself.")
    if token.kind != "comment":
        return
    # Ladybug reads on past "**/", and only Neo4j ends a line comment at a bare carriage return.
    is_block = token.text.startswith("/*")
    if token.text[2:].endswith("**/") if is_block else "\r" in token.text.removesuffix("\r"):
        raise refusal("engines disagree on where one of its comments ends. Remove the comment.")


class Cursor:
    """A position in a query's tokens."""

    def __init__(self, cypher: str) -> None:
        self.tokens = [*tokenize(cypher), Token("end", "", len(cypher))]
        self.position = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def advance(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def at(self, phrase: str, ahead: int = 0) -> bool:
        return all(self.peek(index).key == key for index, key in enumerate(phrase.split(), ahead))

    def take(self, *phrases: str) -> bool:
        """Step over the first of `phrases` that comes next, if one does."""
        for phrase in phrases:
            if self.at(phrase):
                self.position += len(phrase.split())
                return True
        return False

    def take_kind(self, *kinds: str) -> bool:
        found = self.peek().kind in kinds
        self.position += found
        return found

    def expect(self, phrase: str) -> None:
        if not self.take(phrase):
            raise self.unexpected(f"'{phrase}'")

    def name(self) -> str:
        if not self.peek().is_name:
            raise self.unexpected("a name")
        return self.advance().name

    def unexpected(self, wanted: str) -> QueryError:
        token = self.peek()
        found = "the end" if token.kind == "end" else repr(token.text[:40])
        return _not_understood(token.offset, f"expected {wanted}, found {found}")
