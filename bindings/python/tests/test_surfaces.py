"""What the gate is told of the other writers, and what it tells of the screen."""

import json

import pytest
from emitgate import Gate, guard
from scripted import answer, forwarded


@pytest.fixture
def gate():
    gate = Gate()
    list(guard(answer("create screen data"), gate))
    return gate


def test_a_surface_can_be_read(gate):
    surface = gate.surface("s")
    assert (gate.surfaces, surface.id, surface.root) == (["s"], "s", "root")
    assert surface.components["label"]["text"] == "Save"
    assert surface.data == {"title": "Berths", "form": {"name": ""}}
    assert (gate.surface("t"), gate.owed, gate.feedback) == (None, [], None)


def test_the_host_and_the_user_write_data(gate):
    gate.set_data("s", "/rows", [{"free": True}])
    action = {"name": "save", "surfaceId": "s", "sourceComponentId": "save", "context": {"name": "Ada"}}
    gate.observe({"version": "v0.9", "action": action})
    assert gate.surface("s").data == {"title": "Berths", "form": {"name": "Ada"}, "rows": [{"free": True}]}
    gate.observe(json.dumps({"surfaces": {"s": {"title": "Quays"}}}))
    assert gate.surface("s").data == {"title": "Quays"}


def test_what_the_renderer_refuses_is_owed(gate):
    error = {"code": "VALIDATION_FAILED", "surfaceId": "s", "path": "/components/1/text", "message": "Too long"}
    gate.observe({"version": "v0.9", "error": error})
    [debt] = gate.owed
    assert (debt.kind, debt.reasons[0].code) == ("updateComponents", None)
    assert "Too long" in gate.feedback


def test_a_write_that_cannot_be_is_an_error(gate):
    with pytest.raises(ValueError, match="no surface"):
        gate.set_data("t", "/a", 1)
    with pytest.raises(ValueError, match="nothing can be written"):
        gate.set_data("s", "a", 1)
    with pytest.raises(ValueError, match="not a client's"):
        gate.observe({"hello": 1})


def test_the_history_has_what_was_forwarded():
    gate = Gate()
    events = list(guard(answer("hello create spoilt data"), gate))
    assert gate.last_turn.history == f"{answer('hello')}\n{forwarded(events)}"
    assert Gate(faults_only=True).end_turn().history is None
