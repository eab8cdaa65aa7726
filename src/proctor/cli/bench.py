from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import Directory, Format, FormatOption, activity, actor
from proctor.cli.output import Output, OutputFile
from proctor.errors import UsageError
from proctor.render.terminal import Terminal


def bench(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[STUDY]", help="Your own. Default: the example.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes each place and size.")] = 1,
    rounds: Annotated[
        int, typer.Option(metavar="N", min=1, max=1000, help="Cases of each kind.")
    ] = 3,
    only: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="Kinds that start so. Repeatable.")
    ] = None,
    reviewer: Annotated[
        str | None,
        typer.Option(metavar="PROVIDER/MODEL", help="Put one more case to it: one call."),
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare with a result saved as JSON.")
    ] = None,
    format_: FormatOption = Format.text,
    file: OutputFile = None,
    directory: Directory = None,
) -> None:
    """Plant faults in a copy of a study, and see which its gates or a reviewer would miss.

    Exits 1 on a false pass or a false alarm. With --against it exits 1 only on a drop of over 10
    points, warns over 5, and exits 3 while a reviewer has cases to go.

    \b
    Examples:
      proctor bench
      proctor bench . --only number --rounds 20
      proctor bench --reviewer claude/opus
      proctor bench --format json --output saved.json
      proctor bench --against saved.json
    """
    from proctor.bench.reviews import find_reviewer
    from proctor.bench.run import Bench
    from proctor.bench.scores import read_saved
    from proctor.files.digest import Hasher
    from proctor.files.layout import EXAMPLE, packaged
    from proctor.render.bench import show_bench
    from proctor.study.study import find_root, open_study

    if folder and not folder.is_dir():
        raise UsageError(f"{folder}: no such folder")
    output, saved = Output("bench", format_, file), read_saved(against) if against else None
    study = open_study(find_root(folder.resolve()) if folder else packaged() / EXAMPLE, Hasher())
    agent = find_reviewer(study.contract.staff, reviewer) if reviewer else None
    if agent:
        actor(None)  # refuses inside a process that proctor started
    with activity(heartbeat=60) as update:
        run = Bench(study, seed, rounds, only or (), lambda text: update(lambda: text))
        result = run.run(agent, saved)

    def show(out: Terminal) -> None:
        if run.asked:
            question, answer = run.asked
            truth = "a fault" if question.case.faulty else "no fault"
            out.line(f"{agent} said {answer.outcome or 'nothing usable'} at `{question.gate}`.")
            out.line(f"The case was {question.case.id}, {truth}: {question.case.what}")
            out.line()
        elif agent:
            out.line(f"{agent} has answered every case, so no call was made.")
        show_bench(out, result, kinds=not agent)
        if not folder:
            out.line(("This was the example. `proctor bench .` tries your own study.", "dim"))

    output.show(show, lambda: result.model_dump(mode="json"))
    raise typer.Exit({"pass": 0, "fail": 1, "incomplete": 3}[result.status])
