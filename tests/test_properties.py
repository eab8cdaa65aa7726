"""Seeded properties of the parts that everything else trusts."""

import json
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from proctor.files.documents import Document, parse_document
from proctor.files.schemas import Schema
from proctor.files.yaml_text import dump_yaml
from proctor.ledger.order import Order

WORDS = st.sampled_from(["", "a", "b", "no", "1e5", "010", "1", "null", "2026-01-02", "é: x"])
SCALARS = st.none() | st.booleans() | st.integers(-5, 5) | st.floats(-5, 5) | WORDS
VALUES = st.recursive(
    SCALARS, lambda v: st.lists(v, max_size=3) | st.dictionaries(WORDS, v, max_size=3), max_leaves=8
)
RULES = st.recursive(
    st.fixed_dictionaries(
        {},
        optional={
            "type": st.sampled_from(
                ["integer", "number", "string", "object", "array", ["number", "null"]]
            ),
            "minimum": st.integers(-3, 3),
            "maxLength": st.integers(0, 3),
            "required": st.lists(WORDS, unique=True, max_size=2),
            "uniqueItems": st.booleans(),
            "enum": st.lists(SCALARS, min_size=1, max_size=4),
        },
    ),
    lambda rule: st.one_of(
        st.fixed_dictionaries(
            {
                "properties": st.dictionaries(WORDS, rule, max_size=2),
                "additionalProperties": st.booleans(),
            }
        ),
        st.fixed_dictionaries({"items": rule}),
        st.fixed_dictionaries({"not": rule}),
        st.fixed_dictionaries({"anyOf": st.lists(rule, min_size=1, max_size=2)}),
    ),
    max_leaves=4,
)


@given(RULES, st.lists(VALUES, min_size=5, max_size=5))
def test_the_fast_validator_agrees_with_jsonschema(rule, values):
    schema = Schema("s.json", {"s.json": Document("s.json", rule)})
    for value in values:
        assert schema.screen.is_valid(value) == (not list(schema.explain(value)))


@given(st.fixed_dictionaries({"top": VALUES}))
def test_json_and_yaml_give_back_the_value_that_was_written(value):
    for name, text in (("a.json", json.dumps(value)), ("a.yaml", dump_yaml(value))):
        read = parse_document(text.encode(), name).value
        assert json.dumps(read) == json.dumps(value)


@given(st.lists(st.sets(st.integers(1, 5), max_size=3), max_size=25))
def test_the_order_of_events_is_that_of_their_ancestry(steps_back):
    events, ancestors = [], []
    for index, steps in enumerate(steps_back):
        parents = [index - step for step in steps if step <= index]
        depth = 1 + max((events[parent].depth for parent in parents), default=-1)
        events.append(SimpleNamespace(id=index, parents=parents, depth=depth))
        ancestors.append(set(parents).union(*(ancestors[parent] for parent in parents)))
    order = Order(sorted(events, key=lambda event: event.depth))
    for later in events:
        assert {event.id for event in events if order.follows(later, event)} == ancestors[later.id]
