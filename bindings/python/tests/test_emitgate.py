import asyncio
import json
import os
import pickle
import threading
from pathlib import Path

import pytest
from emitgate import Catalog, Catalogs, Fault, Gate, Message, Stop, Text, check, guard

FIXTURES = Path(os.environ.get("EMITGATE_FIXTURES") or Path(__file__).parents[3] / "fixtures")
CASES = Path(os.environ["EMITGATE_CORPUS"], "../cases") if "EMITGATE_CORPUS" in os.environ else FIXTURES / "cases"
GOOD = (FIXTURES / "good/harbour.jsonl").read_text("utf-8")
WIPE = (FIXTURES / "faulty/pathless-update.jsonl").read_text("utf-8")


def codes(events):
    return [event.code for event in events if isinstance(event, Fault)]


@pytest.mark.parametrize(("name", "label"), json.loads((CASES / "expected.json").read_text()).items())
def test_the_labelled_cases_give_their_faults(name, label):
    options, args = {}, iter(label.get("args", []))
    for flag in args:
        if flag == "--catalog":
            options["catalogs"] = CASES / ".." / next(args)
        else:
            options[flag[2:]] = flag in ("--continued", "--stateless") or next(args)
    faults = check((CASES / name).read_bytes(), **options).faults
    for severity in ("error", "warning"):
        found = {fault.code for fault in faults if fault.severity == severity} - set(label.get("may", []))
        assert found == set(label.get(f"{severity}s", []))


def test_events_suit_match():
    seen = ""
    for event in guard(iter("Look:\n" + WIPE)):
        match event:
            case Message(text):
                seen += text + "\n"
            case Text(text):
                seen += text
            case Fault("pathless-update", "error"):
                seen += WIPE.splitlines(keepends=True)[-1]
    assert seen == "Look:\n" + WIPE


def test_a_message_has_its_kind_and_surface():
    first = Gate().push(GOOD)[0]
    assert (first.kind, first.surface) == ("createSurface", "harbour")
    assert first == Message(GOOD.splitlines()[0])
    [plain] = Gate(Catalogs(schema={})).push('{"a":1}')
    assert (plain.kind, plain.surface) == (None, None)


def test_a_fault_has_its_component_type_and_property():
    root = {"id": "root", "component": "Divider", "axis": "up"}
    update = {"version": "v0.9", "updateComponents": {"surfaceId": "harbour", "components": [root]}}
    [fault] = check(GOOD + json.dumps(update)).faults
    assert (fault.component_type, fault.property) == ("Divider", "axis")
    assert fault.validation_failed()["error"]["path"] == "/components/0/axis"


def test_an_upstream_error_comes_after_the_turn_is_settled():
    async def model():
        yield GOOD[:200]
        raise ConnectionError

    async def read():
        async for event in guard(model(), gate):
            events.append(event)

    gate, events = Gate(), []
    with pytest.raises(ConnectionError):
        asyncio.run(read())
    assert codes(events) == ["truncated"]
    assert gate.last_turn.summary.accepted == 1


def test_fail_fast_closes_the_upstream():
    model = (text for text in [WIPE, WIPE])
    assert codes(guard(model, fail_fast=True)) == ["pathless-update"]
    assert list(model) == []


def test_catalogs_gates_and_results_pickle():
    catalogs = pickle.loads(pickle.dumps(Catalogs("ops")))
    assert check((FIXTURES / "../prompt-packs/examples/ops.jsonl").read_bytes(), catalogs).ok
    gate = Gate(rules={"pathless-update": "deny"})
    list(guard([GOOD], gate))
    gate = pickle.loads(pickle.dumps(gate))
    [fault] = gate.push(WIPE.splitlines()[-1])
    turn = gate.end_turn()
    assert pickle.loads(pickle.dumps((fault, turn))) == (fault, turn)
    assert "pathless-update" in turn.feedback
    assert fault.validation_failed(gate.protocol)["error"]["surfaceId"] == "harbour"


def test_the_options_reach_the_gate():
    assert check((FIXTURES / "faulty/dropped-brace.jsonl").read_bytes(), repair=True).faults[0].repaired
    assert len(Gate(progressive=True).push(GOOD)) == 15
    assert codes(check(GOOD, limits={"tree_depth": 1}).faults)[0] == "limit-exceeded"
    assert codes(check('data: {"error":{"message":"Busy"}}\n\n', from_="openai").faults) == ["provider-error"]
    assert codes(check('{"a":1}', Catalogs(schema={"required": ["b"]})).faults) == ["missing-property"]
    assert codes(Gate().end_turn(Stop("refused", "no")).events) == ["refusal"]
    own = GOOD.replace("https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json", "own")
    assert check(own, [Catalog({"components": {}}, id="own", extends="basic")]).ok


def test_a_mistake_is_an_error_that_names_it():
    with pytest.raises(ValueError, match="orphan"):
        Gate(rules={"orfan": "deny"})
    with pytest.raises(ValueError, match="/components/A/type"):
        Gate({"catalogId": "a", "components": {"A": {"type": 1}}})
    with pytest.raises(FileNotFoundError, match="absent.json"):
        Gate("absent.json")
    with pytest.raises(TypeError):
        Gate().push(7)


def test_another_thread_runs_during_a_large_push():
    gate, was_busy = Gate(stateless=True, faults_only=True), False
    worker = threading.Thread(target=gate.push, args=(GOOD * 40_000,))
    worker.start()
    while worker.is_alive() and not was_busy:
        try:
            assert not gate.stopped
        except RuntimeError:
            was_busy = True
    worker.join()
    assert was_busy


def test_a_loop_that_is_left_early_ends_its_own_turn_and_no_other():
    async def model(text):
        yield text

    async def talk():
        gate, (create, rest) = Gate(), GOOD.split("\n", 1)
        async for _ in guard(model(create + rest[:30]), gate):
            break
        assert gate.last_turn.stop.stop == "cut"
        return [event async for event in guard(model(rest), gate)]

    assert [type(event) for event in asyncio.run(talk())] == [Message] * 4
