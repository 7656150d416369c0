"""Running totals of chat calls, and the last failure. A call counts as it ends, even if its run fails."""

import json
from dataclasses import asdict, dataclass
from typing import Any, get_args

from hoptrace.domain.usage import Call, Usage, Work
from hoptrace.stores.ledger.database import Database


@dataclass(frozen=True)
class Calls:
    database: Database

    def add(self, call: Call) -> None:
        with self.database.write():
            if call.usage.calls:
                self._write(f"calls of {call.work}", asdict(self.total(call.work) + call.usage))
            if call.failure:
                self._write(f"failure of {call.work}", [call.model, call.failure])
            elif not call.is_late:
                # Another model may have taken over the work, such as the one whose name was mistyped.
                for work, (model, _) in self._failures().items():
                    if work == call.work or model == call.model:
                        self.database.run("DELETE FROM meta WHERE key = ?", f"failure of {work}")

    def total(self, work: Work) -> Usage:
        return Usage(**self._read(f"calls of {work}") or {})

    def failures(self) -> list[str]:
        return list(dict.fromkeys(failure for _, failure in self._failures().values()))

    def _failures(self) -> dict[Work, tuple[str, str]]:
        return {work: found for work in get_args(Work) if (found := self._read(f"failure of {work}"))}

    def _read(self, key: str) -> Any:
        return json.loads(self.database.recall(key) or "null")

    def _write(self, key: str, value: object) -> None:
        self.database.remember(key, json.dumps(value))
