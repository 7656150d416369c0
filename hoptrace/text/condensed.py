"""What an embedder reads of a passage. Its time goes by the token, and search by words sees the rest."""

from hoptrace.domain.documents import Passage

NEAREST_HEADINGS = 2


def condensed(passage: Passage) -> str:
    """Under its first and its nearest headings, with a table's headers and groups said once."""
    first, *others = passage.heading.split(" > ")
    heading = " > ".join([first, *others[-NEAREST_HEADINGS:]])
    said: set[str] = set()
    text = "\n".join(_row(line, said) for line in passage.text.split("\n"))
    return f"{heading}\n{text}" if heading else text


def _row(line: str, said: set[str]) -> str:
    """A stored row is `Group > Label; Header: cell; Header: cell`. Any other line stays whole."""
    parts = line.split("; ")
    if not parts[1:] or not all(": " in part for part in parts[1:]):
        return line
    *groups, parts[0] = parts[0].split(" > ")
    kept = []
    for part in parts:
        header, colon, cell = part.partition(": ")
        if not colon or header not in said:
            kept.append(part)
        elif any(map(str.isalpha, cell)):  # a bare figure says nothing of what the table is about
            kept.append(cell)
        said.add(header)
    new = [group for group in groups if group not in said]
    said.update(groups)
    return " > ".join([*new, "; ".join(kept)])
