"""The one use of the network: asking the DOI resolver, under `check --online`."""

import json
import os
from functools import cache
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

from proctor.checks.base import Resolution

RESOLVER = "https://doi.org"
_FOUND, _NOT_FOUND = 1, 100  # the Handle System's response codes


@cache
def resolve_doi(doi: str) -> Resolution:
    """Only the resolver's own "no such handle" counts as a no. A proxy's 404 does not."""
    base = os.environ.get("PROCTOR_DOI_RESOLVER", RESOLVER).rstrip("/")
    try:
        try:
            response = urlopen(f"{base}/api/handles/{quote(doi)}", timeout=10)
        except HTTPError as refusal:
            response = refusal
        with response:
            code = json.loads(response.read(1 << 20))["responseCode"]
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        return "unreachable"
    return (
        "registered" if code == _FOUND else "unregistered" if code == _NOT_FOUND else "unreachable"
    )
