"""Random commands, edits, kills and merges, against what must always hold."""

import hashlib
import json
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from builder import CODE, STEPS, YES, Study
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

FILES = {
    "plan": "plan.yaml",
    "code": "code/run.py",
    "results": "results/rows.csv",
    "paper": "paper.md",
}
UNITS = st.sampled_from(["plan", "implement", "experiment", "write"])
GATES = st.sampled_from(["protocol", "claims", "release"])
COMMANDS = st.one_of(
    st.just(["next", "--execute"]),
    st.just(["challenge", "claims"]),
    st.just(["amend", "--reason", "r"]),
    st.just(["amend", "--reason", "r", "--keep", "claims"]),
    UNITS.map(lambda unit: ["seal", unit, "--reason", "r"]),
    UNITS.map(lambda unit: ["next", "--execute", "--unit", unit, "--again", "--reason", "r"]),
    GATES.map(lambda gate: ["decide", gate]),
    GATES.map(lambda gate: ["revise", gate]),
    GATES.map(lambda gate: ["amend", "--reason", "r", "--reopen", gate]),
    st.sampled_from(list(FILES)).map(lambda artifact: ["restore", artifact]),
)
ANSWERS = st.sampled_from([YES, YES, "n\n\n", None])
REPLIES = st.sampled_from(
    [
        "reply('pass')",
        "reply('revise')",
        "reply('revise', reason='code_defect')",
        "reply('block')",
        "print('hm')",
    ]
)
STAMP = "f'# {len(open(scripts / \"calls\").read())}\\n'"


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.top = Path(tempfile.mkdtemp())
        self.acknowledged, self.edits = set(), 0

    def teardown(self):
        try:
            if hasattr(self, "study"):
                self.finish()
        finally:
            shutil.rmtree(self.top)

    @initialize(stage=st.sampled_from(list(STEPS)[::-1]))
    def start(self, stage):
        self.study = Study(self.top / "study").create().through(stage).commit()
        self.study.script("implement", f"write('code/run.py', {CODE!r} + {STAMP})")
        self.study.script("write", f"write('paper.md', 'Findings' + {STAMP})")

    def act(self, argv, answers, reply, fault=None):
        self.study.script("claims", reply)
        return self.study(*argv, answers=answers, fault=fault)

    @rule(argv=COMMANDS, answers=ANSWERS, reply=REPLIES)
    def command(self, argv, answers, reply):
        assert self.act(argv, answers, reply).code in (0, 1, 2, 3)

    @rule(step=st.integers(1, 30))
    def kill_the_next_command(self, step):
        self.act(shlex.split(self.study.next())[1:], YES, "reply('pass')", fault=(step, "kill"))

    @rule(
        artifact=st.sampled_from(list(FILES)),
        how=st.sampled_from(["edit", "edit", "break", "remove"]),
    )
    def edit(self, artifact, how):
        self.edits += 1
        good = {
            "plan": f"seeds: [1, 2, {self.edits + 3}]\n",
            "code": f"{CODE}# {self.edits}\n",
            "results": f"seed,score\n1,{self.edits}\n",
        }
        if how == "remove":
            (self.study / FILES[artifact]).unlink(missing_ok=True)
        else:
            broken = how == "break" and artifact != "code"
            self.study.write(
                FILES[artifact], "" if broken else good.get(artifact, f"Draft {self.edits}")
            )

    @rule()
    def edit_the_rules(self):
        self.study.edit("gates.yaml", "I stand behind it", "I stand behind it too")

    @rule(one=COMMANDS, other=COMMANDS, replies=st.tuples(REPLIES, REPLIES), answers=ANSWERS)
    def merge(self, one, other, replies, answers):
        study = self.study.commit()
        study.git("checkout", "-qB", "side")
        self.act(one, answers, replies[0])
        self.acknowledged |= {path.name for path in study.commit().events()}
        study.git("checkout", "-q", "main")
        self.act(other, YES, replies[1])
        study.commit()
        subprocess.run(
            ["git", "merge", "-X", "ours", "--no-edit", "side"], cwd=study.root, capture_output=True
        )
        assert ".proctor" not in study.git("diff", "--name-only", "--diff-filter=U")
        study.commit()

    @rule()
    def follow(self):
        """The next command is never refused."""
        argv = shlex.split(self.study.next())[1:]
        before = self.study.events()
        result = self.act(argv, YES, "reply('pass')")
        assert result.code == 0 or (argv[0] == "check" and not result.err), (argv, result.text)
        assert argv[0] in ("check", "next", "restore", "log") or self.study.events() != before

    def finish(self):
        """There is no dead end: doing as `status` says leads to a release."""
        for _ in range(40):
            step = self.study("status", "--format", "json").json["next"]
            if step["command"] == "proctor check":
                self.study.check().expect(0)
                return
            if step["command"] == "proctor next" and step["unit"] == "plan":  # it is made by hand
                self.edit("plan", "edit")
            else:
                self.follow()
        pytest.fail(f"stuck at {step}:\n{self.study('status').out}")

    @invariant()
    def nothing_is_lost_and_nothing_changed_passes(self):
        study = self.study
        names = {path.name for path in study.events()}
        assert self.acknowledged <= names
        self.acknowledged = names
        result = study.check()
        assert result.json == study("status", "--format", "json").expect(0).json
        assert not [
            f for f in result.findings() if f["code"].startswith(("event-", "ledger-", "object-"))
        ]
        newest = {}
        for path in study.events():
            newest |= json.loads(path.read_bytes()).get("outputs", {})
        for artifact, pin in newest.items():
            if artifact in FILES and result.code != 1:
                digest = hashlib.sha256((study / FILES[artifact]).read_bytes()).hexdigest()
                assert digest in (
                    pin["sha256"]
                    if "path" in pin
                    else study.read(f".proctor/objects/{pin['sha256']}")
                )


@pytest.mark.parametrize("number", range(4))
def test_random_histories(number, thorough):
    limits = settings(
        max_examples=12 if thorough else 3,
        stateful_step_count=14,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(number)(lambda: Machine()), settings=limits)
