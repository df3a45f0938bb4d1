import json
import os
import pickle
import subprocess
import sysconfig
from pathlib import Path

import pytest
from emitgate import Catalogs, Contract, Gate, check, read_settings

FIXTURES = Path(os.environ.get("EMITGATE_FIXTURES") or Path(__file__).parents[3] / "fixtures")
PACKS = FIXTURES.parent / "prompt-packs"


def gauges(**properties):
    return {"catalogId": "gauges", "components": {"Gauge": {"properties": properties}}}


def test_the_wheel_brings_the_command():
    command = Path(sysconfig.get_path("scripts"), "emitgate")
    faulty = FIXTURES / "faulty/pathless-update.jsonl"
    result = subprocess.run([command, "check", faulty], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "error[pathless-update]" in result.stdout


def test_a_pack_is_the_one_that_the_command_builds():
    contract = Contract("ops")
    pack = contract.pack(examples=[(PACKS / "examples/ops.jsonl").read_text("utf-8")])
    assert pack == (PACKS / "ops.md").read_text("utf-8")
    assert contract.sha256 in pack and contract.id in pack
    assert contract.check_pack(pack) == []
    assert "stale-pack" in [fault.code for fault in Contract().check_pack(pack)]


def test_a_pack_for_the_tool_has_its_definition():
    assert Contract().tool_definition(tool="draw")["name"] == "draw"
    assert "`draw`" in Contract().pack(tool="draw")


def test_a_mistake_names_its_cause():
    with pytest.raises(ValueError, match='no component "Txet"'):
        Contract().pack(only=["Txet"])
    with pytest.raises(ValueError, match="not a plain schema"):
        Contract(Catalogs(schema={"type": "object"})).pack()
    with pytest.raises(TypeError, match="on_eror"):
        Gate(on_eror="hold")


def test_lint_gives_the_line_in_the_file(tmp_path):
    path = tmp_path / "gauges.json"
    path.write_text("\n\n" + json.dumps(gauges(onTap={"type": "string"})))
    [found] = [fault for fault in Contract(path).lint() if fault.code == "handler-property"]
    assert (found.line, found.pointer) == (3, "/components/Gauge/properties/onTap")


def test_diff_tells_what_breaks():
    wide, narrow = (Contract(gauges(end={"type": "number", "maximum": most})) for most in (9, 5))
    assert [(change.impact, change.place) for change in wide.diff(narrow)] == [("breaking", "Gauge.end")]


def test_settings_are_found_from_a_folder_below_and_give_a_gate_its_options(tmp_path, monkeypatch):
    text = '[[catalogs]]\npath = "gauges.json"\nextends = "basic"\n[rules]\norphan = "deny"\n[limits]\ntree-depth = 7'
    (tmp_path / "emitgate.toml").write_text(text)
    with pytest.raises(FileNotFoundError, match="gauges.json"):
        read_settings(tmp_path / "emitgate.toml")
    (tmp_path / "gauges.json").write_text(json.dumps(gauges()))
    (tmp_path / "src").mkdir()
    monkeypatch.chdir(tmp_path / "src")

    settings = pickle.loads(pickle.dumps(read_settings()))
    components = [{"id": "root", "component": "Gauge"}, {"id": "lost", "component": "Divider"}]
    messages = [
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "gauges"}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": components}},
    ]
    assert [(fault.code, fault.severity) for fault in check(messages, **settings).faults] == [("orphan", "error")]
    assert settings["limits"]["tree_depth"] == 7
    assert Contract(**settings).id == "gauges"


def test_an_export_and_its_pack_name_ids_alike():
    contract = Contract(gauges(marks={"type": "array", "uniqueItems": True}))
    grammar = contract.export("llguidance", max_components=2, surface="dials")
    assert '\\"c1\\"' in grammar.text and '\\"c2\\"' not in grammar.text and "dials" in grammar.text
    assert ["uniqueItems" in note for note in grammar.notes] == [True]
    assert '{"id":"c1","component":"Gauge"' in contract.pack(for_grammar=True)
    assert "anyOf" in json.loads(contract.export("json-schema").text)
    with pytest.raises(ValueError, match="llguidance"):
        contract.export("gbnf")
