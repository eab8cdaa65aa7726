from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proctor.cli.common import As, Directory, actor, hashing, prefix
from proctor.errors import NotYet, UsageError
from proctor.findings import counted, listed
from proctor.render.terminal import Terminal

if TYPE_CHECKING:
    from proctor.actions.init import Blueprint, Created

ADOPTING = "Adopting existing work"


def init(
    context: typer.Context,
    brief: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="A brief in YAML or JSON; asks nothing."),
    ] = None,
    adopt: Annotated[
        bool,
        typer.Option(
            "--adopt", help="Gate the work in this folder; asks nothing.", rich_help_panel=ADOPTING
        ),
    ] = False,
    paper: Annotated[
        str | None, typer.Option(metavar="FILE", help="The manuscript.", rich_help_panel=ADOPTING)
    ] = None,
    results: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH",
            help="A file, folder or quoted glob. Repeatable.",
            rich_help_panel=ADOPTING,
        ),
    ] = None,
    code: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH",
            help="The code behind the results. Repeatable.",
            rich_help_panel=ADOPTING,
        ),
    ] = None,
    rgraph: Annotated[
        Path | None,
        typer.Option(
            "--from-rgraph", metavar="RUN", help="Convert an rgraph run, in an empty folder."
        ),
    ] = None,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Start a study here, or gate work that already exists.

    Changes no file of yours, but for a marked block in .gitattributes. A graph.yaml and gates.yaml
    in the folder are kept. Before the first run or decision, it pins edited rules again.

    \b
    Examples:
      proctor init
      proctor init --from study.yaml
      proctor init --adopt --paper paper.tex --results results/ --code src/
    """
    from proctor.actions import init as action
    from proctor.files.layout import BRIEF

    who, root = actor(name), Path.cwd().resolve()
    if adopt and (brief or not paper or not results):
        raise UsageError(
            "--adopt takes --paper and --results, and no --from", "See `proctor init --help`."
        )
    if not adopt and (paper or results or code):
        raise UsageError("--paper, --results and --code go with --adopt", "Add --adopt.")
    if not (adopt or brief or rgraph or (root / BRIEF).exists()):
        root = next((folder for folder in root.parents if action.is_study(folder)), root)
    existed = action.is_study(root)
    if adopt and existed:
        raise UsageError("this folder is already a study", "See `proctor status`.")
    if rgraph and (adopt or brief):
        raise UsageError("--from-rgraph goes with neither --from nor --adopt")
    if rgraph:
        from proctor.actions.from_rgraph import import_run

        with hashing() as hasher:
            created = import_run(root, rgraph, who, hasher)
    elif adopt and paper and results:
        from proctor.actions.adopt import adopt as adopt_work

        with hashing() as hasher:
            created = adopt_work(root, paper, results, code or [], who, hasher)
    else:
        if brief or existed or (root / BRIEF).exists():
            plan = action.blueprint(root, {BRIEF: action.read_brief_file(brief)} if brief else {})
        elif who.at_terminal:
            plan = _wizard(root, who.name)
        else:
            raise UsageError(
                "the wizard needs a terminal", "Use `proctor init --from study.yaml` or `--adopt`."
            )
        with hashing() as hasher:
            created = (action.pin_again if existed else action.create)(plan, who, hasher)
    _report(created, existed, prefix(context))


def _wizard(root: Path, name: str) -> "Blueprint":
    from proctor.actions.init import blueprint
    from proctor.cli.person import PersonAtTerminal
    from proctor.files.layout import BRIEF, WORKFLOWS
    from proctor.files.yaml_text import dump_yaml

    person, question = PersonAtTerminal(), ""
    person.tell(["A new study. Nothing is written until you confirm.", ""])
    while not question:
        question = person.ask("What question does it ask?")
    brief: dict[str, object] = {"question": question}
    brief["responsible"] = person.ask(f"Who is responsible for it? [{name}]") or name
    if success := person.ask("What would count as success? (optional)"):
        brief["success_criteria"] = [success]
    workflow = "?"
    while workflow not in ("", *WORKFLOWS):
        workflow = person.ask(
            "Workflow: lean (4 units, 3 gates) or full (12 and 10)? [lean]"
        ).lower()
    brief["workflow"] = workflow or "lean"
    plan = blueprint(root, {BRIEF: dump_yaml(brief).encode()})
    person.heading(BRIEF)
    person.out.quoted(plan.files[BRIEF].decode().splitlines())
    person.heading("Workflow")
    person.out.line(
        " > ".join(f"[{n}]" if kind == "gate" else n for kind, n in plan.contract.order), indent=2
    )
    person.heading("Files to write")
    person.out.line(", ".join([*plan.files, "and a block in .gitattributes"]), indent=2)
    if not person.confirm("Create this study"):
        raise NotYet("cancelled; nothing was written")
    return plan


def _report(created: "Created", existed: bool, start: list[str]) -> None:
    from proctor.render.findings import show_findings
    from proctor.render.verdict import show_next

    out, study = Terminal(), created.study
    out.line(("The rules are pinned." if existed else "Started a study.", "bold"))
    if written := [name for name in created.written if not name.startswith(".")]:
        out.line(f"wrote   {listed(written, 20)}", indent=2)
    for name, artifact in study.verdict.artifacts.items():
        if artifact.pin and not existed:
            spec, files = (
                study.contract.artifacts[name],
                counted(len(study.evidence.files(name)), "file"),
            )
            out.line(
                f"{'live   ' if spec.live else 'sealed '} {name}: {spec.where} ({files})", indent=2
            )
    if not existed:
        out.line("Commit these and .proctor/ to git, so that removed events can be seen.")
    if created.renormalize:
        out.line(
            "git has converted line endings here. Run `git add --renormalize .` before you commit."
        )
    show_findings(out, [f for f in study.verdict.findings if f.severity == "warning"])
    show_next(out, study.verdict.next, start)
