"""The shortest name for each document that tells it from all the others."""

import re
from collections import Counter
from collections.abc import Iterable


def display_names(documents: Iterable[tuple[str, str, str]]) -> dict[str, str]:
    """Takes each one's id, title and source. A file is called by the end of its path, and any other
    document by its title, else its id."""
    choices = {id: _choices(id, title, source) for id, title, source in documents}
    uses = Counter(name for names in choices.values() for name in set(names))
    return {id: next((name for name in names if uses[name] == 1), id) for id, names in choices.items()}


def _choices(id: str, title: str, source: str) -> list[str]:
    is_file = id == source or (source and id.startswith(f"{source}#") and not title)
    if not is_file:
        return [title, f"{title} ({id[-40:]})"] if title else [id]
    parts = re.split(r"[\\/]", source)
    return ["/".join(parts[-n:]) + id.removeprefix(source) for n in range(1, len(parts) + 1)]
