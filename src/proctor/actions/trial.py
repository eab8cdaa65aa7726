"""`trial run`: one attempt at a trial, judged and tested as it ends."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from proctor.actions.attempt import Call, Watch, govern
from proctor.actions.search import needs_of
from proctor.actions.session import Actor, refuse
from proctor.actions.store import copy_into, install, pin
from proctor.errors import NotYet, ProctorError, Refused, Unreadable
from proctor.files.displace import Displacer
from proctor.files.layout import LOGS, METRICS
from proctor.findings import Finding
from proctor.history.search import Trial
from proctor.ledger.events import Judgement, Producer, Rejected, Run, Started, Tried
from proctor.ledger.lock import locked
from proctor.runner.failures import Ended
from proctor.runner.launch import Launch
from proctor.runner.workspace import Workspace, workspace
from proctor.study.artifacts import Artifacts
from proctor.study.evidence import DiskEvidence
from proctor.study.study import Study
from proctor.study.trials import need_paths, result_folder, result_paths
from proctor.trials.judging import judge
from proctor.verdict.search_obstacles import find_trial


def trial_call(
    study: Study, trial: Trial, needs: DiskEvidence, actor: Actor, holdout: str | None = None
) -> Call:
    """`holdout` is where the command will find it."""
    plan, argv = study.history.search.plan, trial.registered.argv
    assert plan
    started = Started(
        by=actor.name,
        trial=trial.id,
        holdout=bool(holdout),
        argv=argv,
        launcher=study.contract.staff.known.launcher,
        inputs={need: needs.digest(need) for need in needs.contract.artifacts},
        producer=Producer(kind="command"),
    )
    told = {"PROCTOR_SCENARIOS": ",".join(plan.scenarios)}
    told |= {"PROCTOR_HOLDOUT": holdout} if holdout else {}
    launch = Launch(argv, plan.timeout, started.launcher, venv=study.root / ".venv", told=told)
    return Call(started, launch)


@contextmanager
def furnished(inputs: DiskEvidence) -> Iterator[Workspace]:
    with workspace(inputs.root, inputs.contract, inputs.hasher) as space:
        for name in inputs.contract.artifacts:
            space.add_input(name, inputs.scan(name))
        yield space


def written_results(space: Workspace) -> Mapping[str, str]:
    return Artifacts(space.path, space.contract.over(result_paths("")), space.hasher).files("")


def run_trial(study: Study, name: str, actor: Actor, watch: Watch) -> Tried | Rejected:
    refuse(study.search_obstacles.run(name))
    trial = find_trial(study.history.search, name)
    paths = need_paths(needs_of(study, list(trial.registered.needs), trial.registered.argv))
    needs = study.evidence.over(paths)
    for need in paths:
        if problems := needs.scan(need).problems:
            raise Refused(f"`{name}` cannot be given {need}", findings=problems)
        if not needs.files(need) or needs.scan(need).unfetched:
            fix = "Write or fetch it. Paths are from the study's folder. Nothing was counted."
            raise NotYet(f"`{name}` needs {need.removeprefix('./')}, which is not here", fix)
    call = trial_call(study, trial, needs, actor)
    leveled = call.started.model_copy(update={"level": study.history.search.next_level})
    with locked(study.root, f"trial-{name}", wait=0), furnished(needs) as space:
        return Results(study, trial, needs, space).of(
            Call(leveled, call.launch), watch, lambda now: now.search_obstacles.run(name)
        )


@dataclass
class Results:
    study: Study
    trial: Trial
    needs: DiskEvidence
    space: Workspace
    doubts: Callable[[], list[str]] = list
    """Further reasons to fail it."""
    _judgements: list[Judgement] = field(default_factory=list)

    def of(
        self, call: Call, watch: Watch, obstacle: Callable[[Study], ProctorError | None]
    ) -> Tried | Rejected:
        holdout = call.started.holdout
        ended = govern(
            self.study,
            call,
            self.space,
            watch,
            obstacle=obstacle,
            inspect=lambda ended: self._inspect(ended, holdout=holdout),
            accept=lambda now, run: self._accept(now, run, call.started),
        )
        if isinstance(ended, Rejected):
            copy_into(
                self.study.root / LOGS / ended.run.attempt / "outputs", written_results(self.space)
            )
        return ended

    def _inspect(self, ended: Ended, *, holdout: bool) -> list[Finding]:
        plan, files = self.study.history.search.plan, written_results(self.space)
        assert plan
        if METRICS not in files:
            message, fix = f"{ended.program} wrote no {METRICS}", "Write it in the working folder."
            return [Finding("output-missing", message, f"{fix} {ended.see}", file=METRICS)]
        try:
            found = judge(plan, self.trial.registered.criterion, files, "", holdout=holdout)
        except Unreadable as error:
            return [error.finding]
        self._judgements.append(found.model_copy(update={"unmet": (*self.doubts(), *found.unmet)}))
        return list(self.space.edited_inputs())

    def _accept(self, now: Study, run: Run, started: Started) -> Tried | list[Finding]:
        folder, space = result_folder(self.trial.id, holdout=started.holdout), self.space
        home = now.evidence.over(result_paths(folder))
        if problems := home.scan(folder).problems:
            return problems
        staging = space.path.with_name("results")
        copy_into(staging / folder, written_results(space))
        made = Artifacts(staging, home.contract, space.hasher).scan(folder)
        digests = {file: digest.sha256 for file, digest in made.content.files.items()}
        outputs = pin(now.root, home.contract.artifacts[folder], made)
        needs = {
            name: pin(now.root, spec, self.needs.scan(name), space.path)
            for name, spec in self.needs.contract.artifacts.items()
            if not started.holdout
        }
        install(Displacer(now.root), home, folder, None, digests, made.paths)
        return Tried(
            by=started.by,
            trial=self.trial.id,
            holdout=started.holdout,
            needs=needs,
            outputs=outputs,
            judgement=self._judgements[0],
            run=run,
        )
