"""How two versions of the rules differ. Comments and layout are no difference."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from proctor.contract.contract import Contract
from proctor.errors import Unreadable
from proctor.files.digest import line_ending_twins, sha256
from proctor.files.documents import parse_document


def _meaning(name: str, data: bytes) -> Any:
    if name.endswith(".md"):
        return data.decode("utf-8-sig", "replace").split()
    try:
        return json.dumps(parse_document(data, name).value, sort_keys=True)
    except Unreadable:
        return data


def changed_files(
    pinned: Mapping[str, str], files: Mapping[str, bytes], copy: Callable[[str], bytes | None]
) -> list[str]:
    """The rules files that no longer say what was pinned. `copy` gives an object by digest."""

    def same(name: str) -> bool:
        if name not in pinned or name not in files:
            return False
        if any(
            sha256(data) == pinned[name] for data in (files[name], *line_ending_twins(files[name]))
        ):
            return True
        before = copy(pinned[name])
        return before is not None and _meaning(name, before) == _meaning(name, files[name])

    return [name for name in sorted({*pinned, *files}) if not same(name)]


def affected_gates(before: Contract, after: Contract) -> list[str]:
    """The gates whose passes were given under other terms than those of `after`."""
    return [
        g for g in before.gates if g not in after.gates or _terms(before, g) != _terms(after, g)
    ]


def _terms(contract: Contract, name: str) -> Any:
    gate, read = contract.gates[name], contract.reads(name)
    schemas = [schema for artifact in read if (schema := contract.schema(artifact))]
    return (
        json.dumps(gate.model_dump(), sort_keys=True),
        {artifact: contract.artifacts[artifact].model_dump() for artifact in read},
        {file: _meaning(file, contract.files[file]) for s in schemas for file in s.documents},
        contract.roles.get(gate.role, "").split() if gate.kind == "challenge" else None,
    )
