"""What the whole manuscript has shown so far."""

from dataclasses import dataclass, field

from proctor.manuscript.numbers import Printed
from proctor.tracing.binder import Binder
from proctor.tracing.model import Trace
from proctor.tracing.spreads import Spreads


@dataclass
class Paper:
    binder: Binder
    spreads: Spreads
    traces: dict[Printed, Trace] = field(default_factory=dict)
    reported: dict[int, Printed] = field(default_factory=dict)
    """The facts that it prints."""
    metrics: set[int] = field(default_factory=set)
    settings: set[tuple[float, bool]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.binder.printed = self.reported

    def keep(self, trace: Trace) -> None:
        self.traces[trace.number] = trace
        if trace.status == "bound" and trace.fact is not None and not trace.number.spread_of:
            self.reported.setdefault(trace.fact, trace.number)
            self.metrics.update(filter(self.binder.is_metric, self.binder.facts.path(trace.fact)))
