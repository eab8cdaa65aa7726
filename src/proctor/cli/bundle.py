from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import Directory, Key, SignersFile, current_study
from proctor.cli.output import CiFormat, Output, OutputFile
from proctor.cli.overwrite import spare_the_study
from proctor.errors import UsageError
from proctor.findings import counted, listed
from proctor.render.terminal import Terminal

app = typer.Typer(
    name="bundle", help="Pack a study for a stranger, or verify one.", no_args_is_help=True
)


@app.command()
def create(
    file: Annotated[Path, typer.Option("--output", metavar="FILE.zip", help="Where to write it.")],
    key: Key = None,
    omit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An artifact, path or glob to leave out. Repeatable."),
    ] = None,
    omit_larger: Annotated[
        float | None, typer.Option(metavar="MIB", min=0, help="Leave out files above this size.")
    ] = None,
    directory: Directory = None,
) -> None:
    """Pack the rules, ledger, objects and artifacts, with a statement of the verdict.

    The same study gives the same bytes. Exits 1, writing nothing, if the ledger is damaged or a
    file holds a credential. A study that fails is packed as one that fails.

    \b
    Examples:
      proctor bundle create --output study.zip --key ~/.ssh/id_ed25519
      proctor bundle create --output study.zip --omit data --omit-larger 100
    """
    from proctor.actions.session import refuse
    from proctor.bundle.contents import choose
    from proctor.bundle.create import create as write
    from proctor.files import git
    from proctor.files.layout import STATE
    from proctor.files.ssh import signing_key

    if file.suffix.lower() != ".zip":
        raise UsageError(f"--output {file}: a bundle's name ends in .zip")
    spare_the_study(file)
    key, study = key and signing_key(key), current_study(sha256_only=True)
    refuse(study.obstacles.broken_ledger())
    contents = choose(study, omit or (), omit_larger)
    write(study, contents, file, key)
    out, size = Terminal(), f"{file.stat().st_size / 1e6:,.1f} MB"
    signed = "signed" if key else "not signed"
    out.line(f"Wrote {file}: {counted(len(contents.paths), 'file')}, {size}, {signed}.")
    out.line(f"It states the verdict `{study.verdict.status}`.")
    if ignored := sorted(git.ignored(study.root, contents.paths)):
        out.line(("warning", "bold yellow"), f": it holds what git ignores: {listed(ignored)}")
    if names := [name for name in contents.omitted if not name.startswith(f"{STATE}/")]:
        out.line(f"Left out, by digest: {listed(names)}. What rests on that cannot be verified.")


@app.command()
def verify(
    bundle: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    signers: SignersFile = None,
    allow_pending: Annotated[
        bool, typer.Option("--allow-pending", help="Exit 0 for an unfinished study that holds.")
    ] = False,
    format_: CiFormat = "text",
    file: OutputFile = None,
    directory: Directory = None,
) -> None:
    """Check a bundle's inventory and signature, and recompute its verdict.

    Works offline, runs nothing from the archive, and exits as `check` does. An unsigned bundle is
    noted, and fails only under --signers.

    \b
    Examples:
      proctor bundle verify study.zip
      proctor bundle verify study.zip --signers allowed_signers
    """
    from proctor.bundle.verify import opened
    from proctor.files.ssh import Signers

    if not bundle.is_file():
        raise UsageError(f"{bundle}: no such file")
    if file and file.resolve() in (bundle.resolve(), signers and signers.resolve()):
        raise UsageError(f"--output {file} is a file that is being read", "Write it elsewhere.")
    output = Output("bundle verify", format_, file)
    with output.errors_too(), opened(bundle, Signers.read(signers) if signers else None) as study:
        output.verdict(study.verdict, study.contract, study.root, None)
    raise typer.Exit(study.verdict.exit_code(allow_pending=allow_pending))
