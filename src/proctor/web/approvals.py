"""A preview that was approved: good once, and only for exactly what was shown."""

import secrets
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from proctor.errors import Refused

T = TypeVar("T")
KEPT = 20


@dataclass
class Approvals(Generic[T]):
    _offered: dict[str, T] = field(default_factory=dict)

    def offer(self, shown: T) -> str:
        ticket = secrets.token_urlsafe(24)
        self._offered[ticket] = shown
        for old in list(self._offered)[:-KEPT]:
            self._offered.pop(old, None)
        return ticket

    def take(self, ticket: str) -> T:
        """Using one withdraws all the others, which were previews of the same moment."""
        shown = self._offered.pop(ticket, None)
        if shown is None:
            raise Refused("this approval was already used, or never given", "Preview it again.")
        self._offered.clear()
        return shown
