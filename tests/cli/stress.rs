//! Inputs that are built to cost too much. Each must end with the right fault, in 1 GiB of address space, and leave
//! the gate able to go on. Run them with `cargo test --release --test cli stress -- --ignored --nocapture`.

#![cfg(target_os = "linux")]

use std::{fs, process::Command, time::Instant};

use crate::common::{CREATE, fill, json_lines, show};

/// A name, the text, and its first error.
type Input<'a> = (&'a str, &'a dyn Fn() -> String, Option<&'a str>);

fn repeated(count: usize, each: impl Fn(usize) -> String, between: &str) -> String {
    (0..count).map(each).collect::<Vec<_>>().join(between)
}

#[test]
#[ignore = "needs a release build"]
fn each_costly_input_ends_with_the_right_fault() {
    let value = |value: String| fill(&format!(r#""path":"/a","value":{value}"#));
    let call = (0..40).fold("true".to_owned(), |inner, _| {
        format!(r#"{{"args":{{"value":{inner}}},"call":"not"}}"#)
    });
    let link = |n| format!(r#"{{"id":"c{n}","component":"Card","child":"c{}"}}"#, n + 1);
    let inputs: [Input<'_>; 11] = [
        (
            "a million open brackets",
            &|| value("[".repeat(1_000_000)),
            Some("limit-exceeded"),
        ),
        (
            "a 200 MB string",
            &|| value(format!("\"{}\"", "x".repeat(200_000_000))),
            Some("limit-exceeded"),
        ),
        (
            "100 MB of prose",
            &|| "so {it [goes <on `and - ".repeat(4_200_000),
            None,
        ),
        (
            "300,000 keys",
            &|| {
                value(format!(
                    "{{{}}}",
                    repeated(300_000, |n| format!("\"k{n}\":0"), ",")
                ))
            },
            None,
        ),
        (
            "calls 40 deep",
            &|| {
                show(&format!(
                    r#"{{"id":"root","component":"CheckBox","label":"","value":{call}}}"#
                ))
            },
            None,
        ),
        (
            "a chain of 100,000",
            &|| show(&repeated(100_000, link, ",")),
            Some("limit-exceeded"),
        ),
        (
            "a chain of 100,000 lines",
            &|| repeated(100_000, |n| show(&link(n)), "\n"),
            Some("limit-exceeded"),
        ),
        (
            "100,000 cycles",
            &|| {
                show(&repeated(
                    100_000,
                    |n| link(n).replace(&format!("c{}\"}}", n + 1), &format!("c{n}\"}}")),
                    ",",
                ))
            },
            Some("cycle"),
        ),
        (
            "100,000 faults",
            &|| {
                show(&repeated(
                    100_000,
                    |n| format!(r#"{{"id":"c{n}","component":"X"}}"#),
                    ",",
                ))
            },
            Some("unknown-component"),
        ),
        (
            "100,000 broken lines",
            &|| repeated(100_000, |_| value("[1".to_owned()), "\n"),
            Some("unbalanced-brackets"),
        ),
        (
            "20,000 sparse writes",
            &|| {
                repeated(
                    20_000,
                    |n| fill(&format!(r#""path":"/a{n}/9999/9999","value":1"#)),
                    "\n",
                )
            },
            None,
        ),
    ];
    let (file, last) = (
        tempfile::NamedTempFile::new().unwrap(),
        show(r#"{"id":"root","component":"Divider"}"#),
    );
    for (name, text, code) in inputs {
        fs::write(&file, [CREATE, &text(), &last].join("\n")).unwrap();
        for mode in ["", "--repair --progressive"] {
            let script =
                format!("ulimit -v 1048576; exec \"$0\" guard --format json {mode} < \"$1\"");
            let start = Instant::now();
            let output = Command::new("sh")
                .args(["-c", &script, env!("CARGO_BIN_EXE_emitgate")])
                .arg(file.path())
                .output()
                .unwrap();
            println!("{name:26}{mode:24}{:.2} s", start.elapsed().as_secs_f64());
            let first = json_lines(&output.stderr)
                .into_iter()
                .find(|event| event["severity"] == "error");
            // Repair can mend some of them.
            if mode.is_empty() {
                assert_eq!(
                    first.as_ref().and_then(|fault| fault["code"].as_str()),
                    code,
                    "{name}"
                );
            }
            assert_eq!(output.status.code(), Some(first.is_some().into()), "{name}");
            assert!(
                output.stdout.ends_with(format!("{last}\n").as_bytes()),
                "{name}"
            );
        }
    }
}
