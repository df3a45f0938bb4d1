"""What a gate takes besides text, and the catalogs and parts of A2A."""

import json
import pickle

import pytest
from emitgate import Call, Catalogs, Fault, Gate, Message, check, exchange, guard
from scripted import answer, forwarded, screen

MEANT = answer("create screen data")
PARSED = [json.loads(line) for line in MEANT.splitlines()]
BASIC = PARSED[0]["createSurface"]["catalogId"]
OPS = "urn:emitgate:catalog:ops:1"


def drawing(name):
    components = json.loads(answer(name))["updateComponents"]["components"]
    return {"surfaceId": "s", "components": components, "data": PARSED[2]["updateDataModel"]["value"]}


def codes(events):
    return [event.code for event in events if isinstance(event, Fault)]


def test_a_parsed_message_or_a_list_of_them_is_read():
    gate = Gate()
    assert forwarded(event for message in PARSED for event in gate.push(message)) == MEANT
    assert forwarded(Gate().push(PARSED)) == MEANT
    assert forwarded(guard(PARSED)) == MEANT
    assert check(PARSED).ok
    assert codes(check([PARSED[0], json.loads(answer("spoilt")), PARSED[2]]).faults) == ["misplaced-property"]
    assert codes(check({"a": 1}, Catalogs(schema={"required": ["b"]})).faults) == ["missing-property"]


@pytest.mark.parametrize(
    "event", [{"choices": []}, [{"type": "ping"}], {"type": "message", "content": [{"input": PARSED[0]}]}]
)
def test_an_event_with_no_vendor_is_refused(event):
    with pytest.raises(TypeError, match="from_"):
        Gate().push(event)


def test_push_takes_a_vendors_dict():
    gate = Gate(from_="anthropic")
    reply = {"type": "message", "content": [{"type": "text", "text": MEANT}], "stop_reason": "max_tokens"}
    assert forwarded(gate.push(reply)) == MEANT
    assert codes(gate.end_turn().events) == ["truncated"]


def test_a_call_is_read_by_its_name_and_arguments():
    for arguments in drawing("screen"), json.dumps(drawing("screen")):
        assert screen(forwarded(Gate().push_call("render_a2ui", arguments))) == screen(MEANT)
    assert Gate().push_call("get_weather", {"city": "Oslo"}) == []
    assert forwarded(guard(Call("send_a2ui_json_to_client", {"a2ui_json": MEANT}))) == MEANT


def test_the_tool_and_its_catalog_can_be_named():
    gate = Gate(["ops"], tool="paint", tool_catalog=BASIC)
    assert screen(forwarded(gate.push_call("paint", drawing("screen")))) == screen(MEANT)


def test_an_exchange_retries_a_call():
    *events, outcome = exchange(lambda it: Call("render_a2ui", drawing("screen" if it.feedback else "spoilt")))
    assert (outcome.status, outcome.attempts) == ("shown", 2)
    assert screen(forwarded(events)) == screen(MEANT)


def test_a_client_gets_only_its_own_catalogs_even_after_pickling():
    metadata = {"a2uiClientCapabilities": {"v0.9": {"supportedCatalogIds": [OPS]}}}
    catalogs = Catalogs("ops").for_client(metadata)
    for each in catalogs, pickle.loads(pickle.dumps(catalogs)):
        assert codes(check(MEANT, each).faults) == ["unknown-catalog"]
    assert check(MEANT, Catalogs("ops").for_client({"supportedCatalogIds": [BASIC]})).ok
    with pytest.raises(ValueError, match="no catalog"):
        Catalogs().for_client(metadata)


def test_a_message_becomes_an_a2a_part():
    message = Message(answer("create"))
    metadata = {"mimeType": "application/json+a2ui"}
    assert message.to_a2a_part() == {"kind": "data", "data": PARSED[0], "metadata": metadata}
    assert message.to_a2a_part("1.0")["data"] == PARSED[:1]
    assert forwarded(Gate(from_="a2a").push(message.to_a2a_part("1.0"))) == message.json
    with pytest.raises(ValueError, match="0.3"):
        message.to_a2a_part("2")
