from typing import Annotated

import typer

from proctor.findings import errors
from proctor.render.terminal import Terminal


def demo(
    scenario: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=4, help="Show one in full, and exit as `check` does."),
    ] = None,
) -> None:
    """Watch proctor catch three faults, in throwaway copies of an example.

    Exits 0 when the clean study passes and each fault is caught.

    \b
    Examples:
      proctor demo
      proctor demo --scenario 4
    """
    from proctor.actions.demo import SCENARIOS, staged
    from proctor.render.findings import show_findings
    from proctor.render.verdict import show_check, show_notice

    out, missed = Terminal(), 0
    for number, planned in enumerate(SCENARIOS, 1):
        if scenario not in (None, number):
            continue
        with staged(planned) as study:
            verdict = study.verdict
            if number == 1 and not scenario:
                show_notice(out, study.brief)
            out.heading(f"{number}. {planned.title}")
            out.line(planned.story)
            if scenario:
                show_check(out, verdict, study.contract, None)
                raise typer.Exit(verdict.exit_code())
        caught = [finding for finding in errors(verdict.findings) if finding.code == planned.code]
        show_findings(out, caught[:1])
        right = bool(caught) if planned.code else verdict.status == "pass"
        missed += not right
        word = ("Caught" if planned.code else "It passes") if right else "NOT AS EXPECTED"
        out.line(
            (word, "bold green" if right else "bold red"),
            f": `proctor check` exits {verdict.exit_code()}.",
        )
    out.line()
    out.line("Try your own paper: proctor audit PAPER --results FOLDER")
    raise typer.Exit(1 if missed else 0)
