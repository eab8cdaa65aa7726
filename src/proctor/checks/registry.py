"""The known checks: those built in, and those that packages add by entry point."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

from proctor.checks.base import Check
from proctor.contract.gates import CheckOptions
from proctor.errors import UsageError

_MODULES = (
    "citations claims estimates figures grid links numbers protocol quotes reproduced sources"
)
BUILT_IN = {name: f"proctor.checks.{name}:CHECK" for name in _MODULES.split()}
BUILT_IN["assert"] = "proctor.checks.assertion:CHECK"
ENTRY_POINTS = "proctor.checks"


@cache
def _plugged_in() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}


@cache
def find_check(name: str) -> Check:
    module, _, attribute = (BUILT_IN.get(name) or _plugged_in()[name]).partition(":")
    fix = "Repair or remove the package that provides it."
    try:
        check = getattr(import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise UsageError(f"the check `{name}` cannot be loaded: {error}", fix) from error
    if not isinstance(check, Check):
        raise UsageError(f"{module}:{attribute} is not a proctor Check", fix)
    return check


class KnownChecks(Mapping[str, type[CheckOptions]]):
    """Each check's options. Packages are searched only for a name that is not built in."""

    def __getitem__(self, name: str) -> type[CheckOptions]:
        return find_check(name).options

    def __iter__(self) -> Iterator[str]:
        return iter(BUILT_IN | _plugged_in())

    def __len__(self) -> int:
        return len(BUILT_IN | _plugged_in())
