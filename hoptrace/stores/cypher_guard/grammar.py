"""The reading part of Cypher's grammar, in both dialects. Whatever it does not describe is refused.

Following the grammar, rather than looking for bad words, tells `SET n.x = 1` from `RETURN n.set`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hoptrace.stores.cypher_guard import allowed
from hoptrace.stores.cypher_guard.cost import Cost
from hoptrace.stores.cypher_guard.tokens import Cursor, refusal

SYMBOL_OPERATORS = ("- >", "< <", "> >", ":=", "<>", "<=", ">=", "!=", "=~", "||", *"=<>+-*/%^|&")
WORD_OPERATORS = ("AND", "OR", "XOR", "IN", "CONTAINS", "STARTS WITH", "ENDS WITH")
RELATIONSHIP_STARTS = ("- [", "- - (", "- - >", "< - [", "< - -")
QUANTIFIED_STARTS = ("- - +", "- - *", "- - {")  # in an expression, these would be arithmetic
COMPARISONS = ("=", "<>", "!=", "<", ">", "<=", ">=", "=~", "STARTS WITH", "ENDS WITH")
NORMAL_FORMS = tuple(f"{form} NORMALIZED" for form in ("", "NFC", "NFD", "NFKC", "NFKD"))
TYPES = (
    *(f"{kind} {zone} {word}" for kind in ("TIME", "TIMESTAMP") for zone in ("WITH", "WITHOUT")
      for word in ("TIME ZONE", "TIMEZONE")),
    *(f"{zone} {kind}" for zone in ("LOCAL", "ZONED") for kind in ("TIME", "DATETIME")),
    *(f"{start} {kind}" for start in ("ANY", "")
      for kind in ("NODE", "VERTEX", "RELATIONSHIP", "EDGE", "MAP", "PROPERTY VALUE")),
    "ANY VALUE", "ANY", "NOTHING", "NULL", "BOOL", "BOOLEAN", "STRING", "VARCHAR", "INT", "INTEGER",
    "SIGNED INTEGER", "FLOAT", "DATE", "DURATION", "POINT", "PATH", "LIST", "ARRAY",
)  # fmt: skip
CLAUSE_STARTS = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL", "FILTER", "LET")
VERSIONS = ("5", "25")
# A variable with one of these names could make an engine parse `WHERE not DELETE ...` differently.
PREFIX_WORDS = ("NOT", "DISTINCT", "CASE", "WHEN")
NO_OPTIONS = "options before a query are not allowed, except CYPHER 5 or CYPHER 25. Remove them."


class ReadOnlyGrammar(Cursor):
    def __init__(self, cypher: str) -> None:
        super().__init__(cypher)
        self._cost = Cost()

    def statement(self) -> None:
        if self.at("CYPHER") and self.peek(1).text in VERSIONS:
            self.position += 2
            if self.at("=", 1):
                raise refusal(NO_OPTIONS)
        self._query()
        if self.take(";") and self.peek().kind != "end":
            raise refusal("only one statement is allowed.")
        if self.peek().kind != "end":
            raise self.unexpected("a reading clause or the end")

    # Clauses

    def _query(self) -> None:
        if not self._clause():
            raise self.unexpected("MATCH, OPTIONAL MATCH, UNWIND, WITH, CALL or RETURN")
        while self._clause():
            pass
        if self.take("UNION ALL", "UNION DISTINCT", "UNION"):
            self._cost.union()
            self._query()

    def _clause(self) -> bool:
        if allowed.NOT_READING.fullmatch(word := self.peek().key):
            raise refusal(f"{word} is not allowed, since queries are read-only.")
        if word == "CYPHER":
            raise refusal(NO_OPTIONS)
        if word in ("FILTER", "LET") and self.peek(-1).key == "ALL":  # Cypher 25 has WITH ALL
            raise refusal("a variable named all is ambiguous here. Choose another name.")
        if self.take("MATCH", "OPTIONAL MATCH"):
            self._list(self._pattern)
            while self.take("USING"):
                self._hint()
        elif self.take("UNWIND"):
            self._item()
        elif self.take("WITH", "RETURN"):
            self._projection()
        elif self.take("FILTER WHERE", "FILTER"):
            self._expression()
        elif self.take("LET"):
            self._list(self._binding)
        elif self.take("CALL", "OPTIONAL CALL"):
            self._call()
        elif not self._order_and_page() and not self.take("FINISH"):
            return False
        self._cost.count("clauses")
        self._after("WHERE")
        return True

    def _projection(self) -> None:
        self.take("DISTINCT")
        self._list(self._item)
        self._order_and_page()

    def _order_and_page(self) -> bool:
        start = self.position
        if self.take("ORDER BY"):
            self._list(self._sort_key)
        self._after("SKIP", "OFFSET")
        self._after("LIMIT")
        return self.position > start

    def _hint(self) -> None:
        if self.take("JOIN ON"):
            self._list(self._variable)
            return
        if not self.take("SCAN"):
            self.take("RANGE", "TEXT", "POINT")
            self.expect("INDEX")
            self.take("SEEK")
        self._variable()
        self.expect(":")
        self.name()
        if self.at("("):
            self._bracketed("(", self.name, ")")

    def _item(self) -> None:
        if not self.take("*"):
            start = self.position
            self._expression()
            expression = self.tokens[start : self.position]
            if self.take("AS"):
                self._cost.alias(self._variable(), expression)

    def _binding(self) -> None:
        name = self._variable()
        self.expect("=")
        start = self.position
        self._expression()
        self._cost.alias(name, self.tokens[start : self.position])

    def _sort_key(self) -> None:
        self._expression()
        self.take("ASC", "ASCENDING", "DESC", "DESCENDING")

    def _call(self) -> None:
        if self.at("(") or self.at("{"):
            if self.at("("):
                self._bracketed("(", self._item, ")")
            with self._inside("{", "}"):
                self._query()
            return
        procedure = self._dotted_name()
        if procedure.lower() not in allowed.PROCEDURES:
            raise refusal(f"CALL {procedure[:60]} is not on the list of read-only procedures.")
        if self.at("("):
            self._bracketed("(", self._expression, ")")
        if self.take("YIELD"):
            self._list(self._item)

    # Patterns

    def _pattern(self) -> None:
        if self.peek().is_name and self.at("=", 1):
            self._variable()
            self.advance()
        if self.take("SHORTESTPATH", "ALLSHORTESTPATHS"):
            self._bracketed("(", self._pattern, ")")
            return
        while self.take("ANY", "ALL", "SHORTEST", "PATH", "PATHS", "GROUP", "GROUPS") or self.take_kind(
            "number"
        ):
            pass
        self._node()
        while self.at("(") or self._at_relationship() or any(map(self.at, QUANTIFIED_STARTS)):
            if not self.at("("):
                self._relationship()
            self._node()

    def _node(self) -> None:
        self._cost.count("nodes in patterns")
        is_group = self.at("( (") or (self.at("=", 2) and self.peek(1).is_name)
        with self._inside("(", ")"):
            if is_group:
                self._pattern()
                self._after("WHERE")
            else:
                self._element()
        if is_group:
            self._quantifier()

    def _relationship(self) -> None:
        self._cost.count("relationships in patterns")
        self.take("<")
        self.expect("-")
        if self.at("["):
            with self._inside("[", "]"):
                self._element()
        self.expect("-")
        self.take(">")
        self._quantifier()

    def _element(self) -> None:
        is_unnamed = self.at("WHERE") or (self.at("IS") and self.peek(1).is_name and not self.at("WHERE", 1))
        if self.peek().is_name and not is_unnamed:
            self._cost.pattern_variable(self._variable())
        while self.take(":", "IS", "| :", "|", "&"):
            self._label()
        if self.take("*"):
            self._path_length()
        if self.at("{"):
            self._map()
        self.take_kind("parameter")
        self._after("WHERE")

    def _label(self) -> None:
        while self.take("!"):
            self._cost.count("operators")
        if self.take_kind("parameter"):  # a label that is computed: $(name) or $any(names)
            if self.at("("):
                self._bracketed("(", self._expression, ")")
        elif self.at("("):
            self._bracketed("(", self._expression, ")")
        elif not self.take("%"):
            self.name()

    def _path_length(self) -> None:
        if self.take("WSHORTEST", "ALL WSHORTEST"):
            self._bracketed("(", self.name, ")")
        self.take("SHORTEST", "ALL SHORTEST", "TRAIL", "ACYCLIC")
        self.take_kind("number")
        self.take("..")
        self.take_kind("number")
        if self.at("("):  # Ladybug's filter on each step: (r, n | WHERE ...)
            with self._inside("(", ")"):
                self._list(self._variable)
                self._after("| WHERE")
                if self.take("|"):
                    self._list(self._map)

    def _quantifier(self) -> None:
        if not self.take("+", "*") and self.take("{"):
            while self.take(",") or self.take_kind("number"):
                pass
            self.expect("}")

    def _at_relationship(self, ahead: int = 0) -> bool:
        return any(self.at(start, ahead) for start in RELATIONSHIP_STARTS)

    def _at_pattern(self) -> bool:
        """A bracket opens a pattern, not a sum, if a relationship follows it."""
        depth = 0
        for ahead in range(len(self.tokens) - self.position):
            depth += {"(": 1, ")": -1}.get(self.peek(ahead).key, 0)
            if depth <= 0:
                return ahead > 0 and self._at_relationship(ahead + 1)
        return False

    # Expressions. Precedence is left to the engine: it changes a value, never what a query may do.

    def _expression(self) -> None:
        self._operand()
        while self.take(*SYMBOL_OPERATORS, *WORD_OPERATORS):
            self._cost.count("operators")
            self._operand()

    def _operand(self) -> None:
        while self.take("NOT", "-", "+"):
            self._cost.count("operators")
        self._atom()
        while self._suffix():
            self._cost.count("operators")

    def _atom(self) -> None:
        if self.take_kind("number", "string", "parameter"):
            return
        if self._at_pattern() or self.at("SHORTESTPATH (") or self.at("ALLSHORTESTPATHS ("):
            self._pattern()
        elif self.at("("):
            self._bracketed("(", self._expression, ")")
        elif self.at("["):
            self._bracketed("[", self._argument, "]")
        elif self.at("{"):
            self._map()
        elif self.at("CASE"):
            self._case()
        elif self.peek().key in ("EXISTS", "COUNT", "COLLECT") and self.at("{", 1):
            self.advance()
            self._subquery()
        elif self.peek().is_name:
            self._variable_or_function()
        else:
            raise self.unexpected("a value")

    def _suffix(self) -> bool:
        if self.take("."):
            if not self.take("*"):
                self.name()
        elif self.take(":"):
            if not self.take_kind("number") and not self.at("]"):  # else a slice in Ladybug: list[1:2]
                self._label()
        elif self.at("["):
            with self._inside("[", "]"):
                if not self.at("..") and not self.at(":"):
                    self._expression()
                if self.take("..", ":") and not self.at("]"):
                    self._expression()
        elif self.at("{"):
            self._map()
        else:
            return self._predicate()
        return True

    def _predicate(self) -> bool:
        if self.take("IS ::", "IS NOT ::", "IS TYPED", "IS NOT TYPED", "::"):
            self._type()
        elif not self.take("IS NOT", "IS"):
            return False
        elif not self.take("NULL", *NORMAL_FORMS):
            self._label()
        return True

    def _type(self) -> None:
        while True:
            self._cost.count("operators")
            if not self.take(*TYPES):
                raise self.unexpected("a type")
            if self.at("<") and self.peek(-1).key in ("LIST", "ARRAY", "ANY", "VALUE"):
                with self._inside("<", ">"):
                    self._type()
            while self.take("NOT NULL", "!", "LIST", "ARRAY"):
                self._cost.count("operators")
            # A bar may also end the filter of a list comprehension: [x IN xs WHERE x :: STRING | date(x)]
            goes_on = any(self.at(f"| {kind}") for kind in TYPES) and self.peek(2).key not in ("(", ".")
            if not goes_on:
                return
            self.advance()

    def _variable_or_function(self) -> None:
        name = self._dotted_name()
        if not self.at("("):
            return
        if name.lower() not in allowed.FUNCTIONS:
            raise refusal(f"{name[:60]}() is not on the list of read-only functions.")
        start = self.position
        self._bracketed("(", self._trimmed if name.lower() == "trim" else self._argument, ")")
        if name.lower() == "range":
            self._cost.range(self.tokens[start + 1 : self.position - 1])

    def _argument(self) -> None:
        if self.at("ALL") and self.peek(1).is_name and self.peek(1).key not in WORD_OPERATORS:
            self.advance()
        self.take("DISTINCT")
        if self.take("*"):
            return
        self._expression()
        self._after("WHERE", "AS")

    def _trimmed(self) -> None:
        if self.peek(1).key not in (")", "."):
            self.take("BOTH", "LEADING", "TRAILING")
            self.take("FROM")
        self._expression()
        self._after("FROM")

    def _case(self) -> None:
        self._cost.count("levels of CASE")
        with self._inside("CASE", "END"):
            if not self.at("WHEN"):
                self._expression()
            while self.take("WHEN"):
                self._cost.count("operators")
                self._list(self._when)
                self.expect("THEN")
                self._expression()
            self._after("ELSE")
        self._cost.count("levels of CASE", -1)

    def _when(self) -> None:
        if not self._predicate():
            self.take(*COMPARISONS)
            self._expression()

    def _subquery(self) -> None:
        with self._inside("{", "}"):
            is_clause = self.peek().key in CLAUSE_STARTS and not self.at("=", 1)  # else it names a path
            if is_clause or allowed.NOT_READING.fullmatch(self.peek().key):
                self._query()
            else:
                self._list(self._pattern)
                self._after("WHERE")

    def _map(self) -> None:
        self._bracketed("{", self._entry, "}")

    def _entry(self) -> None:
        if not self.take(". *") and not self.take_kind("string"):
            self.take(".")
            self._dotted_name()
        self._after(":")

    # Pieces

    def _variable(self) -> str:
        if (name := self.name()).upper() in PREFIX_WORDS:
            raise refusal(f"a variable named {name} is ambiguous. Choose another name.")
        return name

    def _dotted_name(self) -> str:
        parts = [self.name()]
        while self.at(".") and self.peek(1).is_name:
            self._cost.count("operators", len(parts) > 1)
            self.advance()
            parts.append(self.name())
        return ".".join(parts)

    def _after(self, *phrases: str) -> None:
        if self.take(*phrases):
            self._expression()

    def _list(self, rule: Callable[[], object]) -> None:
        rule()
        while self.take(","):
            rule()

    def _bracketed(self, opening: str, rule: Callable[[], object], closing: str) -> None:
        with self._inside(opening, closing):
            if not self.at(closing):
                self._list(rule)

    @contextmanager
    def _inside(self, opening: str, closing: str) -> Iterator[None]:
        self.expect(opening)
        self._cost.count("levels of nesting")
        yield
        self._cost.count("levels of nesting", -1)
        self.expect(closing)
