from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import AnyGate, Directory, SignersFile, current_study, prefix
from proctor.cli.output import CiFormat, Output, OutputFile
from proctor.errors import UsageError
from proctor.findings import counted


def check(
    context: typer.Context,
    gate: AnyGate = None,
    static: Annotated[
        bool, typer.Option("--static", help="Only lint the rules; read no artifact.")
    ] = False,
    format_: CiFormat = "text",
    file: OutputFile = None,
    signers: SignersFile = None,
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
      proctor check --signers ~/allowed_signers --format sarif --output proctor.sarif
    """
    from proctor.contract.contract import known
    from proctor.verdict.evaluate import narrowed

    output = Output("check", format_, file)
    with output.errors_too():
        if static and signers:
            raise UsageError("--static reads no signature, so it takes no --signers")
        if static:
            output.no_verdict(_lint())
            return
        study = current_study(sha256_only=sha256, since=since, online=online, signers=signers)
        verdict = study.verdict
        if gate:
            verdict = narrowed(verdict, study.contract, known("gate", gate, study.contract.gates))
    output.verdict(verdict, study.contract, study.root, prefix(context))
    raise typer.Exit(verdict.exit_code(allow_pending=allow_pending))


def _lint() -> str:
    from proctor.actions.init import is_study, with_packaged
    from proctor.checks.registry import KnownChecks
    from proctor.contract.base import ConfigError
    from proctor.contract.load import in_folder, load_contract
    from proctor.contract.staff import Staff
    from proctor.study.study import find_root

    root = find_root(Path.cwd())
    contract = load_contract(
        in_folder(root) if is_study(root) else with_packaged(root, {}), KnownChecks()
    )
    if problems := [*contract.warnings, *Staff(root).problems]:
        raise ConfigError([replace(problem, severity="error") for problem in problems])
    units, gates = counted(len(contract.units) - 1, "unit"), counted(len(contract.gates), "gate")
    return f"The rules are sound: {units}, {gates}. No evidence was checked."
