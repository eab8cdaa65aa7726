from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import AnyGate, Directory, Format, FormatOption, current_study, prefix
from proctor.errors import ProctorError
from proctor.findings import Finding, counted
from proctor.render.terminal import Terminal


def check(
    context: typer.Context,
    gate: AnyGate = None,
    static: Annotated[
        bool, typer.Option("--static", help="Only lint the rules; read no artifact.")
    ] = False,
    output: FormatOption = Format.text,
    allow_pending: Annotated[
        bool,
        typer.Option("--allow-pending", help="Exit 0 while work is unfinished but nothing fails."),
    ] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Look for removed events only since this commit."),
    ] = None,
    sha256: Annotated[
        bool, typer.Option("--sha256", help="Verify large files by SHA-256, not BLAKE3.")
    ] = False,
    online: Annotated[
        bool, typer.Option("--online", help="Also ask doi.org whether each DOI exists.")
    ] = False,
    directory: Directory = None,
) -> None:
    """Verify the study, or one gate and all that it rests on.

    Rehashes every byte, takes no lock and writes nothing.

    \b
    Examples:
      proctor check
      proctor check claims --format json
      proctor check --allow-pending --since origin/main
    """
    from proctor.contract.contract import known
    from proctor.render.as_json import dumps, verdict_json
    from proctor.render.verdict import show_check
    from proctor.verdict.evaluate import narrowed

    with errors_as_json(output):
        if static:
            _lint(output)
            return
        study = current_study(sha256_only=sha256, since=since, online=online)
        verdict = study.verdict
        if gate:
            verdict = narrowed(verdict, study.contract, known("gate", gate, study.contract.gates))
    if output is Format.json:
        typer.echo(dumps(verdict_json(verdict, prefix(context))))
    else:
        show_check(Terminal(), verdict, study.contract, prefix(context))
    raise typer.Exit(verdict.exit_code(allow_pending=allow_pending))


@contextmanager
def errors_as_json(output: Format) -> Iterator[None]:
    """A program that asked for JSON gets JSON, even where the rules do not load."""
    from proctor.render.as_json import dumps, findings_json

    try:
        yield
    except ProctorError as error:
        if output is Format.json:
            findings = error.findings or [Finding("usage", error.message, error.fix)]
            typer.echo(dumps(findings_json("fail", findings)))
        raise


def _lint(output: Format) -> None:
    from proctor.actions.init import is_study, with_packaged
    from proctor.checks.registry import KnownChecks
    from proctor.contract.base import ConfigError
    from proctor.contract.load import in_folder, load_contract
    from proctor.contract.staff import Staff
    from proctor.render.as_json import dumps, findings_json
    from proctor.study.study import find_root

    root = find_root(Path.cwd())
    contract = load_contract(
        in_folder(root) if is_study(root) else with_packaged(root, {}), KnownChecks()
    )
    if problems := [*contract.warnings, *Staff(root).problems]:
        raise ConfigError([replace(problem, severity="error") for problem in problems])
    if output is Format.json:
        typer.echo(dumps(findings_json("pass", [])))
    else:
        units, gates = (
            counted(len(contract.units) - 1, "unit"),
            counted(len(contract.gates), "gate"),
        )
        Terminal().line(f"The rules are sound: {units}, {gates}. No evidence was checked.")
