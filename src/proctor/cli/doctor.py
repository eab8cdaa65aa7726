import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import Directory, Format, FormatOption, actor, current_study, study_root
from proctor.cli.output import Output
from proctor.render.terminal import Terminal


def doctor(
    probe_models: Annotated[
        bool, typer.Option("--probe-models", help="Make one small call for each assigned model.")
    ] = False,
    output: FormatOption = Format.text,
    directory: Directory = None,
) -> None:
    """Check the providers, and whether every gate can be passed with them.

    It looks at PATH, versions, logins and capabilities, and calls no model unless asked to.
    Outside a study it goes by the full workflow. Exits 0 when ready, and 1 when not.

    \b
    Examples:
      proctor doctor
      proctor doctor --probe-models
    """
    from proctor.actions.doctor import diagnose
    from proctor.actions.setup import needs, packaged_workflow
    from proctor.contract.base import ConfigError
    from proctor.contract.staff import Agent, Staff
    from proctor.findings import errors
    from proctor.render.as_json import dumps
    from proctor.render.doctor import diagnosis_json, show_diagnosis

    def probing(agent: Agent) -> None:
        Terminal(sys.stderr).line((f"Calling {agent}", "dim"))

    with Output("doctor", output).errors_too():
        if probe_models:
            actor(None)  # an agent must not spend outside the limits
        study = current_study() if study_root() else None
        contract = (
            study.contract if study else replace(packaged_workflow(), staff=Staff(Path.cwd()))
        )
        if problems := contract.staff.problems:
            raise ConfigError(list(problems))
        found = diagnose(
            contract, study.verdict if study else None, probing if probe_models else None
        )
    roles = list(needs(contract))
    if output is Format.json:
        typer.echo(dumps(diagnosis_json(found, contract, roles)))
    else:
        out = Terminal()
        out.line(
            f"For the study in {study.root}" if study else "For the full workflow (no study here)"
        )
        show_diagnosis(out, found, contract, roles)
    raise typer.Exit(bool(errors(found.findings)))
