"""From a sentence down to its estimate, rows, run, code, data and approvals."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from proctor.checks import claims, numbers
from proctor.checks.reading import manuscripts, read
from proctor.errors import Unreadable, UsageError
from proctor.findings import Finding, counted, errors, listed, nearest
from proctor.research.documents import Claim, Claims
from proctor.research.estimates import compute_estimates, rows_of
from proctor.research.passages import find_sentence
from proctor.study.study import Study
from proctor.verdict import trust
from proctor.verdict.model import FAILS


@dataclass
class Link:
    kind: str
    label: str
    state: str
    broken: bool = False
    links: list["Link"] = field(default_factory=list)
    repeated: bool = False

    @property
    def holds(self) -> bool:
        return not self.broken and all(link.holds for link in self.links)


def _faults(findings: list[Finding]) -> list[Link]:
    return [
        Link("finding", finding.message, finding.code, broken=True) for finding in errors(findings)
    ]


@dataclass
class Tracer:
    study: Study
    _shown: set[str] = field(default_factory=set)
    _shown_gates: set[str] = field(default_factory=set)

    def trace(self, target: str) -> Link:
        known = {claim.id: (index, claim, options) for index, claim, options in self._claims()}
        file, _, line = target.rpartition(":")
        if target in known:
            link = self._claim(*known[target])
        elif target in self.study.contract.artifacts:
            link = self.artifact(target)
        elif target in self.study.history.search.trials:
            link = self._trial(target)
        elif file and line.isdecimal():
            link = self._line(file, int(line))
        else:
            fix = nearest(target, [*known, *self.study.contract.artifacts])
            raise UsageError(f"`{target}` is no claim, FILE:LINE or artifact", fix)
        verdict = self.study.verdict
        link.links += _faults(
            [
                *verdict.integrity.findings,
                *(f for f in verdict.findings if f.file in verdict.changed_rules),
            ]
        )
        return link

    def _claims(self) -> Iterator[tuple[int, Claim, claims.Options]]:
        for options in self.study.contract.options_of("claims"):
            with suppress(Unreadable):
                listing = read(Claims, self.study.evidence, options.claims).value.claims
                yield from ((index, claim, options) for index, claim in enumerate(listing))

    def _printed_at(self, claim: Claim, options: claims.Options) -> tuple[str, range] | None:
        with suppress(Unreadable):
            places = (
                find_sentence(paper, claim.text)
                for paper in manuscripts(self.study.evidence, options.manuscript)
            )
            return next(filter(None, places), None)
        return None

    def _claim(self, index: int, claim: Claim, options: claims.Options) -> Link:
        evidence, place = self.study.evidence, self._printed_at(claim, options)
        link = Link("claim", f"{claim.id}: {claim.text}", claim.level)
        link.links.append(
            Link(
                "sentence",
                f"{place[0]}:{place[1][0]}" if place else options.manuscript,
                "found" if place else "not found",
                not place,
            )
        )
        try:
            line = evidence.document(options.claims).line(("claims", index))
            link.links += _faults(
                [
                    finding
                    for finding in claims.run(options, evidence)
                    if finding.line == line and finding.code != "outcome-unreported"
                ]
            )
            link.links += self._estimates(claim, options)
        except Unreadable as error:
            link.links += _faults([error.finding])
        link.links += [
            self._trial(name) for name in claim.trials if name in self.study.history.search.trials
        ]
        if place:
            link.links += [n for n in self._numbers(place[0], place[1], deep=False) if n.broken]
        behind = [options.results] * bool(claim.outcomes) + [options.quotes] * bool(claim.evidence)
        link.links += [
            self.artifact(name) for name in (*behind, options.manuscript, options.claims) if name
        ]
        return link

    def _trial(self, name: str) -> Link:
        standing = self.study.verdict.standing
        trial, count = standing.search.trials[name], counted(standing.search.count, "trial")
        label = f"{name}, one of {count}: {trial.registered.criterion}, p = {trial.p:.3g}"
        link = Link("trial", label, trial.verdict, name in standing.damaged or not trial.tried)
        if tried := trial.tried:
            command = f"{shlex.join(trial.registered.argv)} (event {tried.short})"
            needs = [
                Link("input", f"{n} ({pin.sha256[:12]})", "recorded")
                for n, pin in tried.needs.items()
            ]
            link.links.append(Link("run", command, "recorded", links=needs))
        if review := trial.review:
            who = review.reviewer if review.run else review.by
            link.links.append(Link("approval", f"by {who} (event {review.short})", review.outcome))
        if trial is standing.search.best and (state := standing.holdout_state):
            link.links.append(Link("holdout", "its one look", state, state == "spoiled"))
        return link

    def _estimates(self, claim: Claim, options: claims.Options) -> Iterator[Link]:
        if not (planned := options.grounds(self.study.evidence)):
            return
        observed = planned.observed
        for comparison, found in zip(
            observed.protocol.comparisons, compute_estimates(observed), strict=True
        ):
            if comparison.id in claim.comparisons:
                rows = sorted(
                    row
                    for arm in (comparison.arm, comparison.baseline)
                    for seed in rows_of(observed, comparison, arm).values()
                    for row in seed
                )
                lines = listed((str(observed.rows.line([row])) for row in rows), 4)
                faults = _faults(list(observed.faults()))
                below = Link(
                    "rows",
                    f"{counted(len(rows), 'row')} of {observed.rows.name}, at lines {lines}",
                    "incomplete" if faults else "complete",
                )
                below.links = [*faults, self.artifact(planned.results)]
                interval = (
                    f" [{found.ci_low:.4g}, {found.ci_high:.4g}]"
                    if found.ci_low is not None
                    else ""
                )
                label = f"{found.id} = {found.estimate:.4g}{interval}, n = {found.n}, recomputed"
                yield Link("estimate", label, found.result or "", links=[below])

    def _numbers(self, file: str, lines: range, *, deep: bool) -> Iterator[Link]:
        evidence = self.study.evidence
        for options in self.study.contract.options_of("numbers"):
            if file in evidence.files(options.manuscript):
                for number in (
                    n for report in numbers.audits(options, evidence) for n in report.numbers
                ):
                    if number.file == file and number.line in lines and number.status != "ignored":
                        source = number.source or ""
                        used = [
                            a
                            for a in options.results
                            if deep and any(f"{n}#" in source for n in evidence.files(a))
                        ]
                        label = f"{number.text}{f' from {source}' if source else ''}"
                        yield Link(
                            "number",
                            label,
                            number.status,
                            number.status in ("mismatch", "unsupported"),
                            [self.artifact(a) for a in used],
                        )

    def _line(self, typed: str, line: int) -> Link:
        evidence = self.study.evidence
        spellings = (Path(os.path.relpath(typed, self.study.root)).as_posix(), typed)
        owners = (
            (file, name)
            for file in spellings
            for name in self.study.contract.artifacts
            if file in evidence.files(name)
        )
        if not (found := next(owners, None)):
            raise UsageError(f"{typed} is no file of an artifact")
        file, owner = found
        links = [
            self._claim(*entry)
            for entry in self._claims()
            if (place := self._printed_at(*entry[1:])) and place[0] == file and line in place[1]
        ]
        links += self._numbers(file, range(line, line + 1), deep=True)
        state = "traced" if links else "no claim or number here"
        return Link("line", f"{file}:{line}", state, links=[*links, self.artifact(owner)])

    def artifact(self, name: str) -> Link:
        contract, verdict = self.study.contract, self.study.verdict
        artifact = verdict.artifacts[name]
        broken = artifact.state != "current" or artifact.spoiled or bool(errors(artifact.problems))
        link = Link(
            "artifact", f"{name} ({contract.artifacts[name].where})", artifact.state, broken
        )
        if name in self._shown:
            link.repeated = True
            return link
        self._shown.add(name)
        unit = contract.producer.get(name)
        if unit and (record := verdict.units[unit].record):
            attempt = self.study.history.attempts.get(record.run.attempt) if record.run else None
            where = f" on {attempt.started.platform}" if attempt and record.command else ""
            who = (
                " ".join(record.command[:2])
                if record.command
                else listed(map(str, record.producers))
            )
            link.links.append(
                Link(
                    "run" if record.run else "seal",
                    f"{unit}, by {who}{where} (event {record.short})",
                    "recorded",
                )
            )
        for gate in verdict.gates.values():
            if name in contract.gates[gate.id].inputs and gate.id not in self._shown_gates:
                self._shown_gates.add(gate.id)
                decision = gate.history.ruling.decision if gate.history.ruling else None
                by = (
                    f", by {decision.reviewer or decision.by} (event {decision.short})"
                    if decision
                    else ""
                )
                if decision and not decision.reviewer:
                    by += f", {trust.standing(decision, verdict.signatures)}"
                link.links.append(
                    Link("approval", f"{gate.id}{by}", gate.state, gate.state in FAILS)
                )
        link.links += [self.artifact(need) for need in (contract.units[unit].needs if unit else ())]
        return link
