"""Evidence-gate verifier and run governor for research done with AI agents.

The names in `__all__` are the Python API, which docs/python.md describes. They load on first use,
so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proctor.api import Result, audit, check
    from proctor.checks.base import Check, Evidence
    from proctor.contract.gates import CheckOptions
    from proctor.errors import ProctorError
    from proctor.findings import Finding

__all__ = [
    "Check",
    "CheckOptions",
    "Evidence",
    "Finding",
    "ProctorError",
    "Result",
    "audit",
    "check",
]
_HOMES = {
    **dict.fromkeys(("Result", "audit", "check"), "api"),
    **dict.fromkeys(("Check", "Evidence"), "checks.base"),
    "CheckOptions": "contract.gates",
    "ProctorError": "errors",
    "Finding": "findings",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'proctor' has no attribute {name!r}")
    return getattr(import_module(f"proctor.{_HOMES[name]}"), name)
