"""`decide`: a person rules on a gate."""

from proctor.actions.rulings import known_caveats, ruling
from proctor.actions.session import Actor, Person, refuse, writing
from proctor.contract.contract import known
from proctor.errors import NotYet, ProctorError, Refused, UsageError
from proctor.findings import Finding, counted, listed
from proctor.ledger.append import append
from proctor.ledger.events import PASSING, Answer, Decided, Outcome
from proctor.study.diffs import inputs_diff
from proctor.study.study import Study
from proctor.verdict.obstacles import STATUS


def choose_gate(study: Study, outcome: Outcome | None) -> str:
    refuse(study.obstacles.writing())
    gates = [
        n
        for n in study.verdict.gates
        if study.contract.gates[n].by_person or study.verdict.gates[n].open_waivers
    ]
    if outcome:
        gates = [n for n in gates if study.contract.gates[n].kind == "release"] or gates
    undecided = [name for name in gates if outcome or not study.verdict.gates[name].holds]
    ready = [name for name in undecided if not study.obstacles.decide(name)]
    if not undecided:
        raise NotYet("no gate is waiting for a person", STATUS)
    return (ready or undecided)[0]


def decide(
    study: Study,
    name: str,
    actor: Actor,
    person: Person,
    outcome: Outcome | None,
    route: str | None,
) -> Decided:
    gate = study.contract.gates[name]
    if outcome and gate.kind != "release":
        raise UsageError(f"--outcome is for a release gate, and `{name}` is {gate.kind}")
    if route:
        known(f"route of `{name}`", route, gate.revise.to if gate.revise else {})

    def obstacle(now: Study) -> ProctorError | None:
        # A study can be given up at any stage.
        return now.obstacles.writing() if outcome == "stop" else now.obstacles.decide(name)

    refuse(obstacle(study))
    caveats = known_caveats(study)
    _present(study, name, person, caveats)
    questions = gate.questions or (f"I have read {listed(gate.inputs)}, and approve",)
    if not gate.by_person:
        questions = ("I accept the waivers above: their numbers need no evidence",)
    answers = [Answer(question=question, yes=person.confirm(question)) for question in questions]
    comment = person.ask("Comment (optional)")
    final: Outcome = outcome or ("release" if gate.kind == "release" else "pass")
    if final in PASSING and not all(answer.yes for answer in answers):
        final = "revise"
    objections = [f"{actor.name} said no to: {a.question}" for a in answers if not a.yes]
    objections += [f"{actor.name}: {comment}"] if comment and final not in PASSING else []

    with writing(study.reread()) as now:
        refuse(now.obstacles.writing())
        same = now.contract.files == study.contract.files
        if not same or now.verdict.gates[name].inputs != study.verdict.gates[name].inputs:
            raise Refused(
                "the study changed while you were deciding; nothing was recorded", "Decide again."
            )
        refuse(obstacle(now))
        event = ruling(
            now,
            name,
            final,
            route or ("narrow" if final == "narrow" else None),
            [Finding("review-finding", objection) for objection in objections],
            by=actor.name,
            source="person" if gate.by_person or final not in PASSING else "waivers",
            waivers=tuple(f.message for f in caveats if f.code == "waiver" and final in PASSING),
            answers=tuple(answers),
            comment=comment or None,
            disclosed=tuple(caveats[:200]),
        )
        return append(now.root, now.ledger, event)


def _present(study: Study, name: str, person: Person, caveats: list[Finding]) -> None:
    gate, verdict = study.contract.gates[name], study.verdict.gates[name]
    person.tell([study.brief.notice] if study.brief and study.brief.notice else [])
    person.heading(f"Gate {name}")
    person.tell(filter(None, [gate.description]))
    person.tell(
        f"  {n}: {study.contract.artifacts[n].where} "
        f"({counted(len(study.evidence.files(n)), 'file')}, sha256 {digest[:12]})"
        for n, digest in verdict.inputs.items()
    )
    if gate.freezes and gate.by_person:
        person.tell([f"Passing freezes {listed(gate.freezes)}: later changes need an amendment."])
    if verdict.budget is not None:
        person.tell(
            [f"A no spends a rework; {verdict.history.spent} of {verdict.budget} are spent."]
        )
    if last := verdict.history.ruling:
        decision = last.decision
        person.heading(
            f"Since the last decision ({decision.outcome}, by {decision.by}, {decision.at[:10]})"
        )
        person.show_diff(list(inputs_diff(study, last.inputs)) or ["no change"])
    reviews = (g.history.ruling for g in study.verdict.gates.values())
    remarks = [f for r in reviews if r and (r.passed or r is last) for f in r.decision.findings]
    if remarks or caveats:
        person.heading("Findings")
        person.show_findings([*remarks, *caveats])
