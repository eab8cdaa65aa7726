"""RO-Crate metadata: the study's files, who answers for it, and what made what."""

import shlex
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from proctor.bundle.format import CRATE, PAYLOAD, STUDY, Files, Omission
from proctor.findings import counted
from proctor.study.study import Study
from proctor.verdict.model import DISCLAIMER

VERSION = "https://w3id.org/ro/crate/1.1"


def _id(name: str) -> str:
    return quote((STUDY + name).removeprefix(PAYLOAD))


def _links(ids: Iterable[str]) -> list[dict[str, str]]:
    return [{"@id": id_} for id_ in ids]


def crate(study: Study, packed: Files, omitted: list[Omission]) -> dict[str, Any]:
    """`packed` is by name in the study. Nothing here reads the clock."""
    brief, actions = study.brief, list(_actions(study, packed))
    left_out = f" {counted(len(omitted), 'file')} left out, by digest." * bool(omitted)
    said = f"A study whose verdict was `{study.verdict.status}` when it was packed.{left_out}"
    root = {
        "@id": "./",
        "@type": "Dataset",
        "name": brief.question if brief else "A study",
        "description": " ".join(filter(None, (brief.notice if brief else None, said, DISCLAIMER))),
        "datePublished": max(event.at for event in study.ledger.heads)[:10],
        "license": "This bundle grants no licence. Ask the person responsible.",
        "author": {"@id": "#responsible"},
        "hasPart": _links(map(_id, packed)),
        "mentions": _links(action["@id"] for action in actions),
    }
    descriptor = {
        "@id": CRATE.removeprefix(PAYLOAD),
        "@type": "CreativeWork",
        "conformsTo": {"@id": VERSION},
        "about": {"@id": "./"},
    }
    person = {"@id": "#responsible", "@type": "Person", "name": brief and brief.responsible}
    files = (
        {"@id": _id(name), "@type": "File", "name": name, "contentSize": str(digest.size)}
        for name, digest in packed.items()
    )
    return {
        "@context": f"{VERSION}/context",
        "@graph": [descriptor, root, person, *files, *actions],
    }


def _actions(study: Study, packed: Files) -> Iterator[dict[str, Any]]:
    def files(artifacts: Iterable[str]) -> list[dict[str, str]]:
        return _links(_id(n) for a in artifacts for n in study.evidence.files(a) if n in packed)

    for name, unit in study.verdict.units.items():
        if unit.current and (record := unit.record):
            spec, makers = study.contract.units[name], ", ".join(map(str, record.producers))
            yield {
                "@id": f"#{record.id}",
                "@type": "CreateAction",
                "name": name,
                "description": shlex.join(record.command) if record.command else f"By {makers}",
                "endTime": record.at,
                "actionStatus": {"@id": "http://schema.org/CompletedActionStatus"},
                "object": files(spec.needs),
                "result": files(spec.produces),
            }
