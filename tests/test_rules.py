"""The loader and its lint: every mistake gets its file, line and fix."""

import pytest
from builder import GATES, GRAPH, Folder

MISTAKES = [
    ("graph.yaml", "{path: code/}", "{pth: code/}", "unknown-key", 4, "`path`"),
    ("graph.yaml", "units:", "unit:", "unknown-key", 7, "`units`"),
    ("graph.yaml", "format: 1", "format: 2", "invalid-value", 1, "1"),
    ("graph.yaml", "needs: [plan, code]", "needs: [plan, cod]", "unknown-name", 10, "`code`"),
    ("graph.yaml", "after: [protocol]", "after: [protocl]", "unknown-name", 9, "`protocol`"),
    (
        "graph.yaml",
        "[python3, code/run.py]",
        "python3 code/run.py",
        "invalid-value",
        10,
        "no shell",
    ),
    (
        "graph.yaml",
        "produces: [results]",
        "produces: [results], timeout: soon",
        "invalid-value",
        10,
        "30m",
    ),
    ("graph.yaml", "needs: [study]", "needs: [paper]", "cycle", None, "unit write"),
    (
        "graph.yaml",
        "produces: [paper]",
        "produces: [paper, code]",
        "two-producers",
        11,
        "`implement`",
    ),
    ("graph.yaml", "  write: {role", "  # write: {role", "unknown-name", None, "`write`"),
    ("graph.yaml", "{path: paper.md}", "{path: code/paper.md}", "overlapping-paths", 6, "`code`"),
    (
        "graph.yaml",
        "{path: paper.md}",
        "{path: 'results/*.csv'}",
        "overlapping-paths",
        6,
        "`results`",
    ),
    ("graph.yaml", "{path: paper.md}", "{path: schemas/}", "overlapping-paths", 6, "rules file"),
    ("graph.yaml", "units:", "  spare: {path: spare.txt}\nunits:", "no-reader", 7, "`spare`"),
    ("graph.yaml", "line.json}", "line.json, live: true}", "invalid-value", 10, "live"),
    ("graph.yaml", "schemas/line.json", "schemas/lines.json", "invalid-schema", 5, "lines.json"),
    ("gates.yaml", "kind: human", "kind: Humann", "invalid-value", 4, "`human`"),
    ("gates.yaml", "- assert:", "- asert:", "unknown-check", 14, "`assert`"),
    ("gates.yaml", "min_items: 3", "min_item: 3", "unknown-key", 14, "`min_items`"),
    ("gates.yaml", ", min_items: 3", "", "invalid-value", 14, "what must hold"),
    (
        "gates.yaml",
        "budget: 2, to: {default: plan}",
        "to: {default: plan}",
        "missing-key",
        8,
        "budget",
    ),
    (
        "gates.yaml",
        "to: {default: plan}",
        "to: {default: write}",
        "dead-route",
        8,
        "does not lead back",
    ),
    ("gates.yaml", "freezes: [plan]", "freezes: [paper]", "unknown-name", 6, "plan"),
    ("gates.yaml", "kind: human", "kind: auto", "invalid-value", 3, "no effect"),
    ("gates.yaml", "    inputs: [plan]", "\tinputs: [plan]", "unreadable", 5, "tabs"),
    ("gates.yaml", "format: 1", "format:\xa01", "unreadable", 2, "Line 1 has a no-break space"),
    ("gates.yaml", "format: 1", "```yaml\nformat: 1", "unreadable", 1, "code fence"),
    ("schemas/line.json", '"integer"', '"whole"', "invalid-schema", 9, "whole"),
    (
        "schemas/line.json",
        '"type": "integer"',
        '"$ref": "http://127.0.0.1:9/s.json"',
        "invalid-schema",
        None,
        "web address",
    ),
    ("assignment.yaml", '"two"', '"tow"', "unknown-name", 16, "`two`"),
]


@pytest.mark.parametrize(
    ("file", "old", "new", "code", "line", "hint"), MISTAKES, ids=[m[2] for m in MISTAKES]
)
def test_a_mistake_is_a_config_error_with_its_place(study, file, old, new, code, line, hint):
    study.edit(file, old, new)
    finding = study.check("--static").expect(2).finding(code)
    assert hint in finding["message"] + finding["fix"]
    if line:
        assert (finding["file"], finding["line"]) == (file, line)


def test_a_gate_input_needs_a_producer_and_a_study_needs_a_gate(folder):
    folder.define({"data": {"path": "a.txt"}}, {}).expect(2, "nothing produces `data`")
    folder.write("gates.yaml", "gates: {}")
    folder("check", "--static").expect(2, "`gates` must not be empty")


def test_static_works_before_init_and_init_copies_what_a_graph_names(folder):
    folder.write(
        "graph.yaml",
        GRAPH.replace("recipe.json", "plan.schema.json").replace("line.json", "row.schema.json"),
    )
    folder.write("gates.yaml", GATES)
    folder("check", "--static").expect(0, "4 units, 3 gates")
    folder("check").expect(2, "proctor init")
    folder.write("study.yaml", "question: Q\nresponsible: Ada\n")
    folder("init").expect(0)
    copied = {name for name in folder.files() if "/" in name}
    roles = {f"roles/{role}.md" for role in ("execution", "synthesis", "reviewer")}
    assert copied == {"schemas/plan.schema.json", "schemas/row.schema.json", *roles}


def test_init_pins_edited_rules_until_the_first_decision(study):
    study.through("plan").edit("gates.yaml", "min_items: 3", "min_items: 2")
    study.check().expect(1, "rules-changed")
    assert study.next() == "proctor init"
    study("init").expect(0)
    study.check().expect(3).finding("rules-repinned")


def test_providers_are_laid_over_those_in_the_users_config(study, tmp_path):
    config = Folder(tmp_path / "config")
    config.write(
        "providers.yaml",
        "providers: {one: {argv: [shadowed]}, mine: {argv: [my-agent, '-m={model}']}}",
    )
    config.write("assignment.yaml", "roles: {execution: {provider: mine, model: 4.1}}")
    env = {"PROCTOR_CONFIG_DIR": str(config.root)}
    study.through("protocol")("next", env=env).expect(0, "agent.py")
    (study / "assignment.yaml").unlink()
    study("next", env=env).expect(0, "my-agent -m=4.1")
    before = study.events()
    study("next", "--execute", env=env).expect(2, "`my-agent` was not found")
    assert study.events() == before


DOCUMENT = {"n": 5, "ok": True, "name": "ridge", "list": [1, 2.0, {"a": 1}], "a/b": None}
OTHER = {"artifact": "other", "pointer": "/list"}


@pytest.mark.parametrize(
    ("pointer", "test", "holds", "fails"),
    [
        ("/n", "equals", 5.0, "5"),
        ("/ok", "equals", True, 1),
        ("/a~1b", "equals", None, 0),
        ("/list/2/a", "not_equals", 2, 1),
        ("/n", "gte", 5, 5.1),
        ("/n", "lte", 5, 4.9),
        ("/list", "min_items", 3, 4),
        ("/list", "max_items", 3, 2),
        ("/list", "contains", {"a": 1}, True),
        ("/name", "contains", "dg", "lasso"),
        ("/name", "one_of", ["ridge"], ["Ridge"]),
        ("/n", "one_of", OTHER, {**OTHER, "pointer": "/absent"}),
        ("/n", "gte", {**OTHER, "pointer": "/list/0"}, OTHER),
        ("/list", "min_items", OTHER, {**OTHER, "pointer": "/list/0"}),
    ],
)
def test_assert(folder, pointer, test, holds, fails):
    folder.write("a.json", DOCUMENT)
    folder.write("b.yaml", "list: [5, 6]")
    artifacts = {
        "data": {"path": "a.json", "live": True},
        "other": {"path": "b.yaml", "live": True},
    }
    gates = {
        name: {
            "kind": "auto",
            "inputs": list(artifacts),
            "checks": [{"assert": {"artifact": "data", "pointer": pointer, test: operand}}],
        }
        for name, operand in (("holds", holds), ("fails", fails))
    }
    folder.define(artifacts, {}, gates).expect(0)
    folder.check("holds").expect(0)
    assert folder.check("fails").expect(1).finding("assert-failed")["line"]


def test_assert_on_nothing_does_not_pass(folder):
    folder.write("a.json", DOCUMENT)
    check = {"assert": {"artifact": "data", "pointer": "/nme", "not_equals": "x"}}
    folder.holding({"path": "a.json", "live": True}, checks=[check]).check().expect(
        1, "Did you mean `name`?"
    )
