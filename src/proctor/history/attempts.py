"""A process that was started, and how it ended."""

from dataclasses import dataclass

from proctor.ledger.events import End, Started


@dataclass
class Attempt:
    started: Started
    ended: End | None = None
    """None while it runs, and for good if proctor was killed."""

    @property
    def is_call(self) -> bool:
        """A provider was started for it."""
        return self.started.producer.kind == "model" and not self.started.producer.relayed
