"""The columns of reviews. Their table is made with that of their cells."""

import json
from collections.abc import Container
from dataclasses import asdict, dataclass, replace
from itertools import count

from hoptrace.domain.columns import ROW_FIELDS, STATUS_SUFFIX, Column
from hoptrace.stores.ledger.database import Database


@dataclass(frozen=True)
class Columns:
    database: Database

    def all(self) -> list[Column]:
        """The oldest first."""
        found = []
        for name, key, definition in self.database.rows("SELECT * FROM columns ORDER BY rowid"):
            given = json.loads(definition)
            lists = {field: tuple(given[field]) for field in ("choices", "words")}
            found.append(Column(**given | lists, name=name, key=key))
        return found

    def named(self, name: str) -> Column | None:
        return next((column for column in self.all() if column.name.casefold() == name.casefold()), None)

    def put(self, column: Column) -> Column | None:
        """Another question that had this name keeps its cells under a new name, and is returned."""
        definition = {field: value for field, value in asdict(column).items() if field not in ("name", "key")}
        with self.database.write():
            former, moved = self.named(column.name), None
            if former and (former.key, former.name) != (column.key, column.name):
                has_cells = self.database.value("SELECT 1 FROM cells WHERE key = ?", former.key)
                is_only_name = sum(other.key == former.key for other in self.all()) == 1
                if former.key != column.key and has_cells and is_only_name:
                    self.put(moved := replace(former, name=self.free_name(former.name)))
                self.database.run("DELETE FROM columns WHERE name = ?", former.name)
            self.database.run(
                "INSERT INTO columns VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET definition = ?3"
                " WHERE definition != ?3",
                *(column.name, column.key, json.dumps(definition, ensure_ascii=False)),
            )
        return moved

    def free_name(self, name: str, besides: Container[str] = ()) -> str:
        taken = {
            *ROW_FIELDS,
            *(column.name.casefold() + end for column in self.all() for end in ("", STATUS_SUFFIX)),
        }
        names = (f"{name}_{number}" if number > 1 else name for number in count(1))
        return next(
            own
            for own in names
            if taken.isdisjoint({own.casefold(), own.casefold() + STATUS_SUFFIX}) and own not in besides
        )

    def drop(self, column: Column) -> None:
        """With its cells, unless it has another name too."""
        with self.database.write():
            if self.database.value("SELECT count(*) FROM columns WHERE key = ?", column.key) == 1:
                self.database.run("DELETE FROM cells WHERE key = ?", column.key)
            self.database.run("DELETE FROM columns WHERE name = ?", column.name)
