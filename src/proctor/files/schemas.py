"""JSON Schema validation, offline. jsonschema-rs screens, and jsonschema explains a failure."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urldefrag, urlsplit

from proctor.errors import Unreadable
from proctor.files.documents import Document
from proctor.files.pointer import Location, resolve

if TYPE_CHECKING:
    import jsonschema_rs

_BASE = "file:///study/"  # only a name for resolving relative references; nothing is opened
_DATA_KEYWORDS = ("const", "enum", "default", "examples")


def references(schema: Document) -> list[str]:
    """The other files that a schema names with `$ref`, from the study's folder."""

    def walk(value: Any, key: str = "") -> Iterator[str]:
        if isinstance(value, dict):
            for name, inner in value.items():
                if name == "$ref" and isinstance(inner, str):
                    yield urldefrag(inner).url
                elif name not in _DATA_KEYWORDS or key == "properties":
                    yield from walk(inner, name)
        elif isinstance(value, list):
            for inner in value:
                yield from walk(inner)

    folder = posixpath.dirname(schema.name)
    files = (unquote(url) for url in walk(schema.value) if url and not urlsplit(url).scheme)
    return [posixpath.normpath(posixpath.join(folder, file)) for file in files]


@dataclass(frozen=True)
class Schema:
    name: str
    documents: Mapping[str, Document]
    """This schema and all that it refers to, by path."""

    @property
    def value(self) -> Any:
        return self.documents[self.name].value

    @cached_property
    def _resources(self) -> dict[str, Any]:
        """Every schema under its path, so that `$ref` follows paths whatever `$id` says."""
        resources = {}
        for name, document in self.documents.items():
            uri, value = _BASE + quote(name), document.value
            if isinstance(value, dict):
                if isinstance(value.get("$id"), str) and urlsplit(value["$id"]).scheme:
                    resources[value["$id"]] = {"$ref": uri}
                value = {**value, "$id": uri}
            resources[uri] = value
        return resources

    @cached_property
    def screen(self) -> "jsonschema_rs.Validator":
        import jsonschema_rs

        def retrieve(uri: str) -> Any:
            if uri not in self._resources:
                raise LookupError("only files in the study can be referred to")
            return self._resources[uri]

        root = self._resources[_BASE + quote(self.name)]
        try:
            return jsonschema_rs.validator_for(root, validate_formats=True, retriever=retrieve)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            line = self.documents[self.name].line(getattr(error, "instance_path", ()))
            message = f"not a valid JSON Schema: {str(error).splitlines()[0]}"
            fix = "Correct the schema. A `$ref` names a file of the study, never a web address."
            raise Unreadable(self.name, message, fix, line, "invalid-schema") from None

    def lookup(self, reference: str) -> Any:
        """What a `$ref` names, in whichever of the files has it. None where none does."""
        url, fragment = urldefrag(reference)
        for name, document in self.documents.items():
            if name.endswith(posixpath.basename(unquote(url))):
                with suppress(LookupError):
                    return resolve(document.value, unquote(fragment))
        return None

    def explain(self, instance: Any) -> Iterator[tuple[Location, str]]:
        """What jsonschema says is wrong, and where."""
        import jsonschema
        from referencing import Registry, Resource
        from referencing.jsonschema import DRAFT202012

        registry: Registry[Any] = Registry().with_resources(
            (uri, Resource.from_contents(value, default_specification=DRAFT202012))
            for uri, value in self._resources.items()
        )
        root = self._resources[_BASE + quote(self.name)]
        draft = jsonschema.validators.validator_for(root, jsonschema.Draft202012Validator)
        for error in draft(root, registry=registry).iter_errors(instance):
            cause = jsonschema.exceptions.best_match([error])
            yield tuple(cause.absolute_path), cause.message

    def violations(self, instance: Any) -> Iterator[tuple[Location, str]]:
        if self.screen.is_valid(instance):
            return
        try:
            explained = list(self.explain(instance))
        except re.error:  # a pattern that only the screen's regex engine reads
            explained = []
        places = {location for location, _ in explained}
        yield from explained
        for error in self.screen.iter_errors(instance):  # formats are checked by the screen alone
            if not places or (error.schema_path[-1:] == ["format"]):
                yield tuple(error.instance_path), error.message
