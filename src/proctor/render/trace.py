"""A trace as a tree."""

from proctor.render.terminal import Terminal
from proctor.study.trace import Link


def show_trace(out: Terminal, link: Link, lead: str = "", branch: str = "") -> None:
    """An artifact that was shown before, and holds, is left out."""
    fork, last, bar = ("├ ", "└ ", "│ ") if out.live else ("+ ", "` ", "| ")
    state = (f"[{'BROKEN: ' * link.broken}{link.state}]", "bold red" if link.broken else "green")
    out.line((lead + branch, "dim"), (f"{link.kind} ", "dim"), f"{link.label} ", state, wrap=False)
    below = [inner for inner in link.links if inner.broken or not inner.repeated]
    for inner in below:
        show_trace(
            out,
            inner,
            lead + {"": ""}.get(branch, bar if branch == fork else "  "),
            last if inner is below[-1] else fork,
        )
