//! What the commands forward after an error, and the retry loop of a shell.

use std::{fs, path::Path};

use serde_json::Value;

use crate::{
    common::{emitgate, fixture, json_lines, read, read_json},
    run,
};

/// Standard output, and the summary.
fn guard(folder: &Path, args: &[&str], text: &str) -> (String, Value) {
    let mut command = emitgate();
    command.current_dir(folder).args(["guard", "--format=json"]);
    let (_, output, faults) = run(command.args(args).write_stdin(text));
    (output, json_lines(faults.as_bytes()).pop().unwrap())
}

#[test]
fn commands_that_forward_salvage_by_default_and_the_others_reject() {
    let file = "fixtures/faulty/invented-property.jsonl";
    for (args, salvaged) in [
        (&["guard"][..], 1),
        (&["guard", "--on-error=reject"], 0),
        (&["check"], 0),
        (&["check", "--on-error=salvage"], 1),
        (&["replay", file], 0),
        (&["replay", file, "--emit"], 1),
    ] {
        let mut command = emitgate();
        command.args(args).arg("--format=json");
        let (status, output, error) = run(command.write_stdin(read(file)));
        let events = json_lines((output + &error).as_bytes());
        let event = |name| events.iter().find(|it| it["event"] == name).unwrap();
        let remedy = if salvaged == 1 { "dropped" } else { "rejected" };
        assert_eq!(
            (status, &event("fault")["remedy"]),
            (1, &remedy.into()),
            "{args:?}"
        );
        assert_eq!(event("summary")["salvaged"], salvaged, "{args:?}");
    }
}

#[test]
fn the_settings_can_give_the_stand_ins() {
    let folder = tempfile::tempdir().unwrap();
    let answer = read(fixture("faulty/missing-child.jsonl"));
    let set = |text| fs::write(folder.path().join("emitgate.toml"), text).unwrap();
    set("[stand-ins]\ntext = { component = \"Icon\", name = \"warning\" }");
    let (output, _) = guard(folder.path(), &[], &answer);
    assert!(
        output.contains(r#""component":"Icon","name":"warning""#),
        "{output}"
    );
    set("[stand-ins]\ncontainer = { component = \"Row\", children = [] }");
    let (status, _, error) = run(emitgate()
        .current_dir(&folder)
        .arg("guard")
        .write_stdin(answer));
    assert!(status == 2 && error.contains("$children"), "{error}");
}

#[test]
fn a_shell_has_the_same_loop_as_an_exchange() {
    let all = read_json(fixture("exchanges.json"));
    let answer = |names: &Value| {
        let names = names.as_str().unwrap().split(' ');
        Vec::from_iter(names.map(|name| all["lines"][name].as_str().unwrap())).join("\n")
    };
    // A shell's first answer is read to its end.
    let scripts = all["scripts"].as_array().unwrap().iter();
    for script in scripts.filter(|script| script["is_cancelled"].is_null()) {
        let folder = tempfile::tempdir().unwrap();
        let mut args = vec![
            "--state=state.json",
            "--feedback=feedback.txt",
            "--history=history.txt",
        ];
        let [first, retries @ ..] = &script["answers"].as_array().unwrap()[..] else {
            panic!()
        };
        guard(folder.path(), &args, &answer(first));
        args.push("--retry");
        let outputs = retries
            .iter()
            .map(|it| guard(folder.path(), &args, &answer(it)).0);
        let forwarded = String::from_iter(outputs).lines().count();
        assert_eq!(forwarded, script["retries_forward"], "{script}");
        let is_shown = read(folder.path().join("feedback.txt")).is_empty();
        assert_eq!(is_shown, script["status"] == "shown", "{script}");
        let history = read(folder.path().join("history.txt"));
        assert!(history.starts_with("Here is the form.") && !history.contains("Sorry"));
    }
}
