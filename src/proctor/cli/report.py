from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import Directory, SignersFile, current_study
from proctor.cli.output import Output
from proctor.errors import UsageError
from proctor.render.terminal import Terminal


def report(
    file: Annotated[Path, typer.Option("--output", metavar="FILE.html", help="Where to write it.")],
    signers: SignersFile = None,
    directory: Directory = None,
) -> None:
    """Write the verdict and its evidence as one HTML file, to mail, print or keep.

    It holds the manuscript, the rows behind its numbers, and diffs, but no log. Exits 0 on any
    study that it can read.

    \b
    Examples:
      proctor report --output report.html
    """
    from proctor.pages.desk import report as html

    if file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--output {file}: a report's name ends in .html")
    output, study = Output("report", "html", file), current_study(signers=signers)
    output.write(html(study, ["proctor"]))
    Terminal().line(f"Wrote {file}. It shows the verdict `{study.verdict.status}`.")
