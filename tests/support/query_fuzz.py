"""Random read queries over the graph of text, built from extreme dates, numbers, lists and strings."""

import random
import re
import time

from hoptrace.domain.errors import QueryError

# A capital letter in braces stands for an expression: Date, Interval, Number, Text or List.
LEAVES = {
    "D": [
        *(f"date('{day}')" for day in ("0000-01-01", "0001-01-01", "1970-01-01", "2024-02-29", "9999-12-31")),
        "date('290309-12-22')",
        "timestamp('9999-12-31 23:59:59')",
        "current_date()",
    ],
    "I": [f"interval('{span}')" for span in ("1 day", "0 days", "10000 years", "2147483647 days")],
    "N": [
        *map(str, (0, 1, -1, 2, 13, 44, 255, 10_000, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63), 2**127 - 1)),
        *("1e308", "0.5", "1e-320", "NULL", "a.start", "$number"),
    ],
    "T": ["''", "'a'", "'%'", "'(a*)*b'", "'人🎬'", "'-1'", f"'{'a' * 200}'", "a.text", "a.id", "$text"],
    "L": ["[]", "[NULL]", "[1, 2, 3]", "[[1], []]", "['a', '']", "range(1, 100)", "range(5, 1)", "$list"],
}
FORMS = {
    "D": [
        "make_date({N}, {N}, {N})",
        "({D} + {I})",
        "({D} - {I})",
        "({D} + {N})",
        "last_day({D})",
        "date_trunc('millennium', {D})",
        "epoch_ms({N})",
        "CAST({T} AS DATE)",
        "greatest({D}, {D})",
    ],
    "I": ["to_years({N})", "to_days({N})", "to_seconds({N})", "({I} + {I})", "({I} / {N})"],
    "N": [
        *(f"({{N}} {sign} {{N}})" for sign in "+-*/%^"),
        *(f"{name}({{N}})" for name in ("abs", "sqrt", "ln", "floor", "even")),
        *(f"CAST({{N}} AS {kind})" for kind in ("INT8", "UINT64", "INT128", "DECIMAL(38, 37)", "FLOAT")),
        "round({N}, {N})",
        "size({T})",
        "size({L})",
        "list_sum({L})",
        "list_product({L})",
        "date_part('year', {D})",
        "levenshtein({T}, {T})",
    ],
    "T": [
        "replace({T}, 'a', {T})",
        "replace(replace(replace({T}, 'a', $text), 'a', $text), 'a', {T})",
        "regexp_replace({T}, {T}, {T}, 'g')",
        "regexp_extract({T}, {T}, {N})",
        "substring({T}, {N}, {N})",
        "split_part({T}, {T}, {N})",
        "left({T}, {N})",
        "right({T}, {N})",
        "reverse({T})",
        "dayname({D})",
        "CAST({D} AS STRING)",
        "CAST({L} AS STRING)",
        "({T} + {T})",
    ],
    "L": [
        "[{D}, {D}]",
        "[{N}, {N}]",
        "[{L}, {L}]",
        "list_slice({L}, {N}, {N})",
        "list_concat({L}, {L})",
        "list_sort({L})",
        "list_distinct({L})",
        "list_transform({L}, x -> {L})",
        "string_split({T}, {T})",
        "regexp_extract_all({T}, {T})",
    ],
}
QUERIES = [
    *["MATCH (a:Sentence) RETURN {A} LIMIT 3"] * 12,
    "MATCH (a:Sentence) RETURN {A} AS v ORDER BY v SKIP 1",
    "MATCH (a:Sentence) RETURN {{v: {A}}}, list_extract({L}, {N})",
    "MATCH (a:Sentence) RETURN collect({A}), max({A})",
    "MATCH (a:Sentence) UNWIND {L} AS x RETURN DISTINCT x, {A}",
    "MATCH (a:Sentence) WHERE {D} < {D} OR {T} =~ {T} RETURN count(*)",
]
HEAVY = [
    "MATCH (a:Sentence), (b) WITH collect({A}) AS xs UNWIND range(1, 1000) AS i RETURN xs",
    "MATCH (a:Sentence), (b), (c), (d) RETURN collect({A}), max(b.id + c.id + d.id)",
    "MATCH p = (a:Sentence)-[*1..30]-(b) RETURN p, {A} ORDER BY length(p) DESC",
]
HEAVY_SHARE = 0.01
NUMBERS = [0, -1, 2**63 - 1, 2**64, 10**40, float("nan"), float("inf")]
TEXTS = ["", "a" * 1000, "\0", "\ud800", "{"]
LISTS = [[], [None], [1, "a"], [[[]]], list(range(2000)), [2**64]]
OUTCOMES = {"crashed": "crashed", "ran past": "out of time", "of memory": "out of memory"}


def random_query(dice):
    def filled(form, depth):
        def expression(found):
            kind = dice.choice("DINTL") if found[1] == "A" else found[1]
            is_leaf = depth == 0 or dice.random() < 0.25
            return dice.choice(LEAVES[kind]) if is_leaf else filled(dice.choice(FORMS[kind]), depth - 1)

        return re.sub(r"\{([ADINTL])\}", expression, form)

    form = dice.choice(HEAVY if dice.random() < HEAVY_SHARE else QUERIES)
    query = filled(form, dice.randint(1, 3)).replace("{{", "{").replace("}}", "}")
    given = {"number": dice.choice(NUMBERS), "text": dice.choice(TEXTS), "list": dice.choice(LISTS)}
    return query, {name: value for name, value in given.items() if f"${name}" in query}


def outcomes(kb, seed, count):
    """For each query: what became of it, and in how many seconds. Any error but ours is raised."""
    dice = random.Random(seed)
    for _ in range(count):
        query, parameters = random_query(dice)
        started = time.monotonic()
        try:
            outcome = "capped" if kb.cypher(query, parameters).capped else "rows"
        except QueryError as error:
            outcome = next((name for words, name in OUTCOMES.items() if words in str(error)), "refused")
        yield outcome, time.monotonic() - started
