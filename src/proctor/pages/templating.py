"""The templates, in which everything is escaped, and the page around them."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from proctor.findings import counted, listed
from proctor.render.terminal import inert
from proctor.render.trials import figure
from proctor.render.verdict import LOOKS
from proctor.render.workflow import TONES

_LOOKS = {
    **{state: (mark, TONES[colour]) for state, (mark, colour) in LOOKS.items()},
    **dict.fromkeys(
        ("bound", "derived", "current", "recorded", "accepted", "passed"), ("✓", "good")
    ),
    **dict.fromkeys(
        ("mismatch", "error", "rejected", "crashed", "spoiled", "failed"), ("✗", "bad")
    ),
    "unsupported": ("?", "bad"),
    "matched": ("≈", "open"),
    **dict.fromkeys(("waived", "warning"), ("!", "open")),
    "running": ("●", "open"),
    "note": ("i", "later"),
}


def _prose(text: object) -> Markup:
    """What proctor's messages put between backticks is set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(inert(str(text))))))


def _shown(value: object) -> object:
    """Codes that would reorder or hide text are shown. Lines and tabs stay."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return "" if value is None else value
    return re.sub(r"[^\n\t]+", lambda run: inert(run[0]), value.replace("\r\n", "\n"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("proctor.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": _prose, "counted": counted, "listed": listed, "figure": figure}
    environment.globals["look"] = lambda state: _LOOKS.get(state, ("○", "later"))
    return environment


def render(template: str, **context: Any) -> str:
    return _environment().get_template(f"{template}.html").render(context)


def page(title: str, body: str, *, live: bool = False) -> str:
    """One file. Its policy lets only its own style and script run, and loads nothing from afar."""

    def asset(*names: str) -> tuple[Markup, str]:
        text = "".join(
            Path(__file__).with_name("assets").joinpath(n).read_text("utf-8") for n in names
        )
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        return Markup(text), f"'sha256-{digest}'"

    style, style_hash = asset("desk.css")
    script, script_hash = asset("desk.js", *["live.js"] * live)
    policy = f"default-src 'none'; style-src {style_hash}; script-src {script_hash}; img-src data:"
    policy += (
        "; base-uri 'none'; form-action 'none'" + "; connect-src 'self'; frame-src blob:" * live
    )
    return render(
        "page", title=title, body=Markup(body), style=style, script=script, policy=policy, live=live
    )
