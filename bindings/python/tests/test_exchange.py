"""Retries, with a scripted model."""

import asyncio
import pickle

import pytest
from emitgate import Fault, Gate, Message, Outcome, Stop, Text, exchange, exchange_async, guard
from scripted import EXCHANGES, answer, forwarded, screen, tokens


async def slowly(chunks):
    for chunk in chunks:
        yield chunk


def run_sync(ask, gate, events, **options):
    for event in exchange(ask, gate, **options):
        events.append(event)
    return events


def run_async(ask, gate, events, **options):
    async def ask_async(request):
        chunks = ask(request)
        return chunks if isinstance(chunks, str | bytes) else slowly(chunks)

    async def read():
        async for event in exchange_async(ask_async, gate, **options):
            events.append(event)
        return events

    return asyncio.run(read())


@pytest.fixture(params=[run_sync, run_async])
def run(request):
    return request.param


def codes(events):
    return [event.code for event in events if isinstance(event, Fault)]


@pytest.mark.parametrize("script", EXCHANGES["scripts"], ids=lambda script: script["name"])
def test_each_way_of_answering_feedback_ends_as_its_script_says(script, run):
    stops = iter(script.get("stops", []))
    starts = []
    finished = []

    def ask(request):
        starts.append(len(events))
        yield from tokens(answer(script["answers"][request.attempt - 1]) + "\n")
        yield Stop.of(next(stops, None))
        finished.append(request.attempt)

    gate = Gate()
    events = []
    outcome = run(ask, gate, events).pop()
    assert (outcome.status, outcome.attempts) == (script["status"], len(script["answers"]))
    assert (outcome.owed == []) == (script["status"] == "shown")
    assert "".join(event.text for event in events if isinstance(event, Text)).strip() == answer("hello")
    assert (len(finished) < outcome.attempts) == script.get("is_cancelled", False)
    later = events[starts[1] :] if starts[1:] else []
    assert sum(isinstance(event, Message) for event in later) == script["retries_forward"]
    shown = screen(forwarded(events))
    assert shown == [gate.surface(id) for id in gate.surfaces] == screen(outcome.history)
    if "meant" in script:
        assert shown == screen(answer(script["meant"]))


def test_a_retry_is_asked_with_the_answer_and_its_feedback(run):
    answers = [answer("hello create spoilt data"), answer("cannot").encode()]
    requests = []

    def ask(request):
        requests.append(request)
        return answers[request.attempt - 1]

    outcome = run(ask, None, [])[-1]
    first, second = requests
    assert (first.attempt, first.messages, first.feedback) == (1, [], None)
    assert second.messages == [
        {"role": "assistant", "content": answers[0]},
        {"role": "user", "content": second.feedback},
    ]
    assert '"save"' in second.feedback
    assert (outcome.reply, outcome.owed[0].id) == (answer("cannot"), "save")
    assert pickle.loads(pickle.dumps(outcome)) == outcome


def test_retries_and_options_are_heeded(run):
    *events, outcome = run(lambda _: answer("create spoilt data"), None, [], retries=0, on_error="hold")
    assert (outcome.status, outcome.attempts, forwarded(events)) == ("failed", 1, "")


def test_an_error_from_the_model_comes_after_the_stand_ins(run):
    def ask(_):
        yield answer("create cut")
        raise ConnectionError

    gate = Gate()
    events = []
    with pytest.raises(ConnectionError):
        run(ask, gate, events)
    assert "Something is missing" in events[-1].json
    assert "truncated" in codes(events)
    assert Gate(state=gate.save()).owed == gate.owed != []


def test_an_error_in_asking_again_leaves_the_debt_with_the_gate(run):
    def ask(request):
        if request.attempt == 2:
            raise TimeoutError
        return answer("create spoilt data")

    gate = Gate()
    with pytest.raises(TimeoutError):
        run(ask, gate, [])
    assert [debt.id for debt in Gate(state=gate.save()).owed] == ["save"]


def test_a_reader_that_stops_early_leaves_the_gate_ready():
    def ask(_):
        return tokens(answer("create screen data"))

    async def leave(gate):
        async for _ in exchange_async(ask, gate):
            break
        assert gate.last_turn.stop == Stop("cut", "the reader stopped")
        return [event async for event in exchange_async(ask, gate)]

    assert asyncio.run(leave(Gate()))[-1].attempts >= 1
    gate = Gate()
    for _ in exchange(ask, gate):
        break
    assert gate.last_turn.stop == Stop("cut", "the reader stopped")
    *_, outcome = exchange(lambda _: answer("screen data"), gate)
    assert isinstance(outcome, Outcome) and outcome.status == "shown"


def test_a_guard_is_told_why_the_model_stopped():
    gate = Gate()
    assert codes(guard([answer("create screen data"), Stop.of("length"), None], gate)) == ["truncated"]
    assert gate.last_turn.stop == Stop("cut", "length")
    assert [debt.owed for debt in gate.owed] == ["rest"]

    async def read():
        return [event async for event in guard(slowly([Stop.of("SAFETY")]))]

    assert codes(asyncio.run(read())) == ["refusal"]
    assert [Stop.of(word) for word in ("end_turn", "", None)] == [Stop("finished", "end_turn"), None, None]


def test_a_mistake_is_an_error_that_names_it():
    with pytest.raises(ValueError, match="retries"):
        exchange(str, retries=-1)
    with pytest.raises(TypeError, match="not both"):
        exchange(str, Gate(), repair=True)
    with pytest.raises(TypeError, match="exchange_async"):
        list(exchange(lambda _: slowly([])))
    with pytest.raises(TypeError, match="from_"):
        list(exchange(lambda _: [{"choices": []}]))
    with pytest.raises(TypeError, match="not int"):
        list(guard([7]))
