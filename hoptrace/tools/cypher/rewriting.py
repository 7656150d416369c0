"""Reads a query by its tokens, and adds text to it."""

from itertools import count

from hoptrace.domain.errors import QueryError
from hoptrace.stores.cypher_guard.tokens import Token, tokenize

_CLAUSES = {
    *[
        "MATCH",
        "OPTIONAL",
        "WHERE",
        "WITH",
        "RETURN",
        "UNWIND",
        "CALL",
        "UNION",
        "ORDER",
        "SKIP",
        "LIMIT",
        "FILTER",
        "LET",
        ";",
    ]
}
_OPENING, _CLOSING = tuple("([{"), tuple(")]}")


class Rewriting:
    def __init__(self, cypher: str, prefix: str) -> None:
        """The variables that it makes up start with `prefix`."""
        self._cypher, self._tokens = cypher, [*tokenize(cypher), Token("end", "", len(cypher))]
        self._names = (f"{prefix}{number}" for number in count(1))
        self._added: list[tuple[int, str]] = []

    def _rewritten(self) -> str:
        cypher = self._cypher
        for offset, text in sorted(self._added, key=lambda pair: pair[0])[::-1]:
            cypher = cypher[:offset] + text + cypher[offset:]
        return cypher

    def _variable(self, opening: int) -> str:
        if (token := self._tokens[opening + 1]).is_name:
            return token.text
        self._added.append((token.offset, name := next(self._names)))
        return name

    def _is_edge(self, at: int) -> bool:
        at += self._key(at) == "<"
        return self._key(at) == "-" and self._key(at + 1) in ("[", "-")

    def _is_clause(self, at: int) -> bool:
        return self._key(at) in _CLAUSES and self._key(at - 1) not in (".", ":", "AS", "STARTS", "ENDS")

    def _clause_end(self, at: int) -> int:
        while not (self._tokens[at].kind == "end" or self._is_clause(at) or self._key(at) in _CLOSING):
            at = (self._closing(at) if self._key(at) in _OPENING else at) + 1
        return at

    def _closing(self, opening: int) -> int:
        depth = 0
        for at in range(opening, len(self._tokens)):
            if not (depth := depth + (self._key(at) in _OPENING) - (self._key(at) in _CLOSING)):
                return at
        raise QueryError("Query refused: a bracket is never closed.")

    def _key(self, at: int) -> str:
        return self._tokens[min(at, len(self._tokens) - 1)].key
