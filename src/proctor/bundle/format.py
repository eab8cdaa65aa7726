"""The files of a bundle, other than the study's own. docs/bundles.md defines them."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field

from proctor.files.digest import FileDigest
from proctor.ledger.events import Sha256

PAYLOAD = "data/"
STUDY = f"{PAYLOAD}study/"
CRATE = f"{PAYLOAD}ro-crate-metadata.json"
MANIFEST, TAG_MANIFEST = "manifest-sha256.txt", "tagmanifest-sha256.txt"
STATEMENT = "statement.json"
SIGNATURE = f"{STATEMENT}.sig"
SEALS = (STATEMENT, SIGNATURE, TAG_MANIFEST)
"""Written after the statement's subjects, which are all the other files."""

Files = Mapping[str, FileDigest]


class Digest(BaseModel):
    sha256: Sha256


class Subject(BaseModel):
    name: str
    digest: Digest


class Omission(Subject):
    size: int
    why: str
    artifacts: list[str]


class Predicate(BaseModel):
    format: Literal[1] = 1
    status: Literal["pass", "fail", "incomplete"]
    gates: dict[str, str]
    ceiling: str | None
    heads: list[Sha256]
    spend: dict[str, int | float | None]
    omitted: list[Omission]
    disclaimer: str


class Statement(BaseModel):
    type: Literal["https://in-toto.io/Statement/v1"] = Field(
        default="https://in-toto.io/Statement/v1", alias="_type"
    )
    subject: list[Subject]
    predicate_type: Literal["urn:proctor:verdict:v1"] = Field(
        default="urn:proctor:verdict:v1", alias="predicateType"
    )
    predicate: Predicate


def as_bytes(document: Any) -> bytes:
    return json.dumps(document, indent=1).encode() + b"\n"


def _manifest(files: Files) -> bytes:
    escapes = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
    lines = (f"{d.sha256}  {name.translate(escapes)}\n" for name, d in sorted(files.items()))
    return "".join(lines).encode()


def bag_files(files: Files) -> dict[str, bytes]:
    """What BagIt asks for, as it follows from the payload."""
    payload = {name: digest for name, digest in files.items() if name.startswith(PAYLOAD)}
    oxum = f"{sum(digest.size for digest in payload.values())}.{len(payload)}"
    return {
        "bagit.txt": b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
        "bag-info.txt": f"Bag-Software-Agent: proctor\nPayload-Oxum: {oxum}\n".encode(),
        MANIFEST: _manifest(payload),
    }


def tag_manifest(files: Files) -> bytes:
    tags = (name for name in files if not name.startswith(PAYLOAD) and name != TAG_MANIFEST)
    return _manifest({name: files[name] for name in tags})
