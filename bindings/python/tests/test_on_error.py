"""What the package tells of an error: the choice of what is forwarded, stand-ins, remedies and debts."""

import json
import pickle

import pytest
from emitgate import Catalogs, Debt, Fault, Gate, Message, Reason, StandIns, check, guard

BASIC = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
GAUGE = {"id": "tide", "component": "Gauge"}


def message(kind, **body):
    return json.dumps({"version": "v0.9", kind: {"surfaceId": "s", **body}}) + "\n"


CREATE = message("createSurface", catalogId=BASIC)
ANSWER = CREATE + message("updateComponents", components=[{"id": "root", "component": "Card", "child": "tide"}, GAUGE])


def read(text, gate):
    events = list(guard([text], gate))
    messages = [event for event in events if isinstance(event, Message)]
    faults = [event for event in events if isinstance(event, Fault)]
    return messages, faults


def stand_in(stand_ins):
    messages, _ = read(ANSWER, Gate(Catalogs(stand_ins=stand_ins)))
    return json.loads(messages[-1].json)["updateComponents"]["components"][-1]


def test_an_error_is_salvaged_by_default_and_the_component_is_owed_until_it_comes():
    gate = Gate()
    messages, [fault] = read(ANSWER, gate)
    turn = gate.last_turn
    assert [message.verbatim for message in messages] == [True, False]
    assert (fault.remedy, turn.summary.salvaged) == ("stand-in", 1)
    reason = Reason(fault.code, 'The catalog has no component "Gauge".', fault.hint)
    assert turn.owed == [Debt("component", "s", json.dumps(GAUGE), [reason], id="tide")]
    assert pickle.loads(pickle.dumps(turn)) == turn

    gate = pickle.loads(pickle.dumps(gate))
    read(message("updateComponents", components=[{"id": "tide", "component": "Text", "text": "High"}]), gate)
    assert (gate.last_turn.owed, gate.last_turn.feedback) == ([], None)


def test_each_sort_of_debt_says_what_it_is_for():
    gate = Gate()
    read(CREATE + message("updateDataModel", path="/tide", valu=1) + CREATE[:40], gate)
    owed = {(debt.owed, debt.id or debt.path or debt.kind) for debt in gate.last_turn.owed}
    assert owed == {("data", "/tide"), ("message", "createSurface"), ("component", "root")}


@pytest.mark.parametrize(("on_error", "count", "remedy"), [("reject", 1, "rejected"), ("hold", 0, "held")])
def test_on_error_chooses_what_is_forwarded(on_error, count, remedy):
    messages, faults = read(ANSWER, Gate(on_error=on_error))
    assert (len(messages), faults[0].remedy) == (count, remedy)


def test_check_rejects_unless_it_is_told_otherwise():
    assert check(ANSWER).summary.rejected == 1
    assert check(ANSWER, on_error="salvage").summary.salvaged == 1
    with pytest.raises(ValueError, match="salvage"):
        check(ANSWER, on_error="ignore")


def test_the_stand_ins_can_be_set():
    text = {"component": "Text", "text": "…", "variant": "caption"}
    assert stand_in(StandIns(words="Kommt gleich"))["text"] == "Kommt gleich"
    assert stand_in(StandIns(text=text)) == {"id": "tide", **text}
    with pytest.raises(ValueError, match="stand"):
        Catalogs(stand_ins=StandIns(text={"component": "Gauge"}))
