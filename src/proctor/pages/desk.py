"""Everything that the pages show of a study, gathered from its one Verdict."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from proctor.checks import numbers
from proctor.checks.reading import observe
from proctor.errors import Unreadable
from proctor.files import git
from proctor.findings import Finding, counted, listed
from proctor.history.attempts import Attempt
from proctor.history.spend import Spend, spend
from proctor.ledger.events import Amended, AnyEvent, Decided, Rejected
from proctor.pages.drawing import Layout, Scale
from proctor.pages.paper import MEANINGS, Paper
from proctor.pages.templating import page, render
from proctor.render import audit as audit_text
from proctor.render.events import describe
from proctor.render.terminal import inert
from proctor.render.trials import describe_plan, tree
from proctor.render.verdict import command, headline
from proctor.render.workflow import diagram
from proctor.research.documents import Comparison, Estimate
from proctor.research.estimates import compute_estimates
from proctor.study.diffs import recorded_diffs
from proctor.study.study import Study
from proctor.study.trace import Link, Tracer
from proctor.tracing.report import Audit
from proctor.verdict import trust
from proctor.verdict.model import DISCLAIMER
from proctor.verdict.planned import limits_set

Live = Literal["idle", "running", "demo"] | None
_ORDER = ("error", "warning", "note")


@dataclass(frozen=True)
class Plot:
    title: str
    null: float
    scale: Scale
    rows: list[tuple[Comparison, Estimate]]


class Desk:
    disclaimer = DISCLAIMER

    def __init__(self, study: Study, prefix: Sequence[str], *, live: Live = None) -> None:
        self.study, self.verdict, self.live = study, study.verdict, live
        self.title = " ".join(study.brief.question.split()) if study.brief else study.root.name
        self.headline, self.next = headline(self.verdict), command(self.verdict.next, prefix)
        self.findings = sorted(self.verdict.findings, key=lambda f: _ORDER.index(f.severity))
        self.layout = Layout(diagram(self.verdict, study.contract))
        self.events = list(study.history.events.values())[::-1]
        self.diffs = recorded_diffs(study)
        self.owners = {n: a for a in study.contract.artifacts for n in study.evidence.files(a)}

    def html(self) -> str:
        return render("desk", desk=self, verdict=self.verdict, meanings=MEANINGS, live=self.live)

    @cached_property
    def papers(self) -> list[Paper]:
        def find_image(name: str) -> Path | None:
            owner = self.owners.get(name)
            return Path(self.study.evidence.files(owner)[name]) if owner else None

        papers: dict[str, Paper] = {}
        for options in self.study.contract.options_of("numbers"):
            ready = all(map(self.study.evidence.files, options.artifacts()))
            with suppress(Unreadable):  # the gate reports it
                for audit in numbers.audits(options, self.study.evidence) if ready else ():
                    if (name := audit.manuscript.sources.files[0].name) not in papers:
                        papers[name] = Paper(audit, f"p{len(papers)}", find_image, self.owners.get)
        return list(papers.values())

    @property
    def chains(self) -> dict[str, list[Link]]:
        """For each artifact that a number rests on: it, and what it was made from."""
        contract = self.study.contract
        parts = {part for paper in self.papers for mark in paper.marks for part in mark.parts}
        chains = {}
        for name in (name for name in contract.artifacts if f"chain-{name}" in parts):
            unit = contract.producer.get(name)
            needs = contract.units[unit].needs if unit else ()
            chains[name] = [Tracer(self.study).artifact(n) for n in (name, *needs)]
        return chains

    @property
    def unchecked(self) -> Iterator[str]:
        verdict = self.verdict
        yield "Whether the science is right."
        if absent := [f"`{a.id}`" for a in verdict.artifacts.values() if a.state == "unavailable"]:
            yield f"{listed(absent)}: not in this copy."
        if waiting := [f"`{g.id}`" for g in verdict.gates.values() if g.waits_for]:
            yield f"What still waits for earlier work: {listed(waiting, 4)}."
        counts = Counter[str](n.status for paper in self.papers for n in paper.audit.numbers)
        skipped = [f"{counts[s]} {word}" for s, word in _SKIPPED.items() if counts[s]]
        if self.papers:
            yield f"Numbers in images, code or words{f'; {listed(skipped)}' * bool(skipped)}."
        elif not self.study.contract.options_of("numbers"):
            yield "A manuscript's numbers: no gate has the `numbers` check."
        rulings = (gate.history.ruling for gate in verdict.gates.values())
        people = [r.decision for r in rulings if r and not r.decision.reviewer]
        if unsigned := sum(not verdict.signatures.counting(d.id) for d in people):
            yield f"Who made {counted(unsigned, 'decision')}: the names are self-declared."
        if not git.under_git(self.study.root):
            yield "Whether newer events were removed: the study is not in git."
        contents = map(self.study.evidence.content, verdict.artifacts)
        if self.live and any(d.blake3 for content in contents for d in content.files.values()):
            yield "Large files whose size and times are unchanged. `proctor check` rehashes them."

    @cached_property
    def plots(self) -> list[Plot]:
        """The registered comparisons, recomputed. Only those of one metric share an axis."""
        groups: dict[tuple[str, str], dict[str, tuple[Comparison, Estimate]]] = {}
        for options in self.study.contract.options_of("estimates"):
            with suppress(Unreadable):
                observed = observe(self.study.evidence, options.protocol, options.results)
                found = {estimate.id: estimate for estimate in compute_estimates(observed)}
                for planned in (c for c in observed.protocol.comparisons if c.id in found):
                    group = groups.setdefault((planned.metric, planned.scale), {})
                    group[planned.id] = planned, found[planned.id]
        plots = []
        for (metric, scale), rows in groups.items():
            null = float(scale == "ratio")
            ends = (v for _, e in rows.values() for v in (e.estimate, e.ci_low, e.ci_high))
            title = f"{metric}, as a {scale.replace('_', ' ')}"
            plots.append(Plot(title, null, Scale.over(null, *ends), list(rows.values())))
        return plots

    @property
    def trials(self) -> dict[str, object] | None:
        search = self.study.history.search
        if not (search.plan and search.count):
            return None
        scores = [t.judgement.scores for t in search.trials.values() if t.judgement]
        scale = Scale.over(0, *(value for s in scores for value in (s.mean, s.lower_bound)))
        return {"plan": describe_plan(search.plan), "tree": list(tree(search)), "scale": scale}

    @property
    def spend(self) -> dict[str, Spend]:
        calls: dict[str, list[Attempt]] = {}
        for attempt in self.study.history.attempts.values():
            if attempt.is_call:
                calls.setdefault(str(attempt.started.producer), []).append(attempt)
        return {name: spend(attempts) for name, attempts in calls.items()}

    @property
    def limits(self) -> list[tuple[str, float, float | None]]:
        limits = limits_set(self.study.contract.limits, self.verdict.spend)
        return [(key, limit, getattr(used, key.split("_")[0])) for key, limit, used in limits]

    def told(self, event: AnyEvent) -> str:
        said = describe(event, self.study.history)
        if isinstance(event, Amended) or (isinstance(event, Decided) and event.source == "person"):
            said += f" ({trust.standing(event, self.verdict.signatures)})"
        return said + " (disowned)" * (event.id in self.study.history.disowned)

    def as_log(self, events: Sequence[AnyEvent]) -> str:
        """One block of text: thousands of elements would make the page slow."""
        return "\n".join(
            f"{e.at[:10]} {e.at[11:16]} {e.short} {inert(self.told(e))}" for e in events
        )

    def remarks(self, event: AnyEvent) -> Sequence[Finding]:
        return event.findings if isinstance(event, Decided | Rejected) else ()


_SKIPPED = {"setting": "read as settings", "matched": "matched only by value", "waived": "waived"}


def report(study: Study, prefix: Sequence[str]) -> str:
    desk = Desk(study, prefix)
    return page(desk.title, desk.html())


def audit_page(audit: Audit) -> str:
    root = audit.manuscript.sources.root

    def find_image(name: str) -> Path | None:
        """A manuscript cannot have a picture from elsewhere on the machine mailed out."""
        path = Path(os.path.realpath(root / name))
        homes = (root, audit.manuscript.sources.files[0].path.parent)
        return path if any(path.is_relative_to(home.resolve()) for home in homes) else None

    paper = Paper(audit, "p0", find_image)
    body = render(
        "audit", paper=paper, audit=audit, meanings=MEANINGS, limit=audit_text.LIMIT, live=False
    )
    return page(f"Audit of {paper.name}", body)
