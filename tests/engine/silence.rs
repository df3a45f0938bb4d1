//! Whatever the model meant as UI is forwarded or is an error, and prose is neither.

use emitgate::{Catalogs, Code, Event, Gate};
use serde_json::json;

use crate::common::{CREATE, Outcome, check, fill, lines, rejecting, show, turn};

fn hello() -> String {
    show(r#"{"id":"root","component":"Text","text":"Hé \"x\"\n"}"#)
}

fn in_string(text: &str) -> String {
    json!(text).to_string()
}

/// Checks a text, whole and a byte at a time. `$A` and `$B` stand for two messages, and `$S` for a string of both.
fn read(template: &str) -> Outcome {
    let both = in_string(&format!("[{CREATE},\n{}]", hello()));
    let text = template
        .replace("$A", CREATE)
        .replace("$B", &hello())
        .replace("$S", &both);
    let outcome = check(&text);
    let mut gate = Gate::new(&Catalogs::builtin(), rejecting());
    assert_eq!(
        turn(&mut gate, text.as_bytes().chunks(1)),
        outcome,
        "{template}"
    );
    outcome
}

#[track_caller]
fn assert_one_error(template: &str, code: Code, says: &str, accepted: u64) {
    let outcome = read(template);
    assert_eq!(
        (outcome.codes(), outcome.summary.accepted),
        (vec![code], accepted),
        "{template}"
    );
    assert!(
        outcome.faults[0].message.contains(says),
        "{template}: {}",
        outcome.faults[0]
    );
}

#[test]
fn a_wrapper_may_hold_its_messages_under_any_key_in_a_list_or_a_string() {
    for (template, prose) in [
        (r#"{"reply":"Hi","operations":[$A,$B]}"#, "Hi\n"),
        (
            r#"{"version":"v0.9","surfaceId":"s","meta":{"a":1},"tags":["a"],"ui":[$A,$B]}"#,
            "s\n",
        ),
        (
            r#"{"releases":[{"version":"2.1"}],"first":[$A],"second":[$B]}"#,
            "",
        ),
        (
            r#"Look: {"say":"Hi","the ui":[$A,$B]} Bye"#,
            "Look: Hi\nBye",
        ),
        (r#"{"a2ui_json":$S}"#, ""),
        (
            r#"{"say":"a \"b\"", "ui": $S, "end":"Bye"}"#,
            "a \"b\"\nBye\n",
        ),
        (r#"Look: {"a2ui_json":$S}"#, "Look: "),
        (r#"{"say":"Hi","operations":[]} $A $B"#, "Hi\n"),
    ] {
        let outcome = read(template);
        assert_eq!(outcome.faults, [], "{template}");
        assert_eq!(
            (outcome.messages, &*outcome.text),
            (vec![CREATE.into(), hello()], prose),
            "{template}"
        );
    }
}

#[test]
fn a_wrappers_string_is_read_as_it_arrives_and_its_faults_keep_their_places() {
    let bad = show(r#"{"id":"root","component":"Text","text":"a\nb","variant":"huge"}"#);
    let text = format!(
        r#"{{"a2ui_json":{}}}"#,
        in_string(&format!("[{CREATE},\n{bad}]"))
    );
    let mut gate = Gate::new(&Catalogs::builtin(), rejecting());
    let early = gate.push(&text.as_bytes()[..text.find("updateComponents").unwrap()]);
    assert!(matches!(&early[..], [Event::Message(message)] if message.as_str() == CREATE));
    let fault = &read(&text).faults[0];
    assert_eq!((fault.line, fault.column), (1, fault.start + 1));
    assert!(text[fault.start as usize..].starts_with("\"huge"));
}

#[test]
fn a_wrappers_string_that_is_cut_or_ends_too_soon_is_one_error() {
    let open = in_string(&format!("[{CREATE},{}", &hello()[..60]));
    assert_one_error(
        &format!(r#"{{"ui":{open}}}"#),
        Code::InvalidJson,
        "string ends",
        1,
    );
    assert_one_error(
        &format!(r#"{{"ui":{}"#, &open[..open.len() - 1]),
        Code::Truncated,
        "ends",
        1,
    );
}

#[test]
fn other_strings_of_json_are_an_error() {
    let items = format!("[{},{}]", in_string(CREATE), in_string(&hello()));
    for template in [
        "$S",
        "Here: $S",
        "```json\n$S\n```",
        "<a2ui-json>$S</a2ui-json>",
        &items,
        &in_string(CREATE),
    ] {
        assert_one_error(template, Code::InvalidJson, "as a string", 0);
    }
    assert_one_error(
        &format!(r#"{{"ui":{items}}}"#),
        Code::BadEnvelope,
        "not a message",
        0,
    );
}

#[test]
fn a_message_in_other_quotes_or_none_is_an_error_in_mid_line_too() {
    let both = format!("Here: [{CREATE},{}]", hello());
    assert_one_error(
        &both.replace('"', "'"),
        Code::InvalidJson,
        "single quotes",
        0,
    );
    assert_one_error(
        &both.replace("{\"", "{“").replace('"', "”"),
        Code::InvalidJson,
        "curly",
        0,
    );
    assert_one_error(&both.replace('"', ""), Code::InvalidJson, "no quotes", 0);
    assert_one_error(
        &format!("$A\n{}", &hello()[1..]),
        Code::BadEnvelope,
        "no message starts",
        1,
    );
}

#[test]
fn an_operation_beside_a_wrappers_list_is_an_error() {
    let update = r#""updateDataModel":{"surfaceId":"s","path":"/a","value":1}"#;
    for (template, accepted) in [
        (r#"{"messages":[$A,$B],"version":"v0.9",@}"#, 2),
        (r#"{"version":"v0.9",@,"messages":[$A,$B]}"#, 0),
        (r#"Look: {"n":1,"ui":[$A,$B],@}"#, 2),
        (r#"{"ui":$S,@}"#, 2),
        (r#"{"first":{"version":"v0.9",@},"ui":[$A,$B]}"#, 2),
    ] {
        let outcome = read(&template.replace('@', update));
        assert!(outcome.errors().contains(&Code::BadEnvelope), "{template}");
        assert!(
            outcome
                .faults
                .iter()
                .any(|fault| fault.message.contains("beside")),
            "{template}"
        );
        assert_eq!(outcome.summary.accepted, accepted, "{template}");
    }
}

#[test]
fn a_block_holds_messages_and_nothing_else() {
    for (template, accepted) in [
        ("Hi\n<a2ui-json>not json</a2ui-json>", 0),
        ("Hi: <a2ui-json> not json </a2ui-json>", 0),
        ("Here it is <a2ui-json>\nNone\n</a2ui-json>", 0),
        ("<a2ui-json>\n```yaml\na: 1\n```\n</a2ui-json>", 0),
        ("<a2ui-json>\nFirst:\n[$A,$B]</a2ui-json>", 2),
        ("<a2ui-json>[$A,$B] and so on</a2ui-json>", 2),
    ] {
        assert_one_error(template, Code::InvalidJson, "something other", accepted);
    }
    assert_one_error(
        "<a2ui-json>\n</a2ui-json>",
        Code::NoMessages,
        "no message",
        0,
    );
    assert_one_error("Hi\n<a2ui-json>\n", Code::Truncated, "ends", 0);
    assert_eq!(read("<a2ui-json>\nno\n</a2ui-json>\nBye").text, "Bye");
}

#[test]
fn a_block_in_the_express_format_is_named() {
    for template in [
        "<a2ui>\nroot = Text(\"hi\")\n</a2ui>",
        "Here it is <a2ui> root = Text(\"hi\")",
    ] {
        assert_one_error(template, Code::InvalidJson, "Express", 0);
    }
    assert_eq!(read("<a2ui>[$A,$B]</a2ui>").summary.accepted, 2);
}

#[test]
fn prose_that_speaks_of_tags_or_code_is_clean_and_hides_nothing() {
    for prose in [
        "I will not use <think> here, nor </think>.",
        "<thinking> tags are left out.",
        "No [THINK] block follows.",
        "I wrap it in `<a2ui-json>` and `</a2ui-json>`.",
        "It goes between <a2ui-json> and </a2ui-json>",
        "The tags are: <a2ui-json> and </a2ui-json>.",
        "Use <a2ui-json>...</a2ui-json> or <a2ui></a2ui> tags.",
        "<a2ui-json> tags hold the UI.",
        "Set {version: 2} and {'a': 1}, then \"createSurface\": it's [1, 2] or [\"a\"].",
        "Write `\"createSurface\": {\"surfaceId\": 1}` first.",
    ] {
        let outcome = read(&format!("{prose}\n$A\n$B\n{prose}"));
        assert_eq!(
            (outcome.faults, outcome.summary.accepted),
            (vec![], 2),
            "{prose}"
        );
        assert_eq!(outcome.text, format!("{prose}\n{prose}"));
    }
}

#[test]
fn a_draft_in_any_thought_is_text() {
    for (opening, closing) in [
        ("<think>", "</think>"),
        ("<thinking>", "</thinking>"),
        ("[THINK]", "[/THINK]"),
    ] {
        let outcome = read(&format!("{opening}\n$A\n{closing}$A\n$B"));
        assert_eq!(
            (outcome.faults, outcome.summary.accepted),
            (vec![], 2),
            "{opening}"
        );
    }
}

#[test]
fn a_bare_item_or_comments_in_a_list_are_one_error_that_costs_no_message() {
    for template in [
        "[$A,null,$B]",
        "[null,$A,$B]",
        "[$A,$B,None]",
        "Look: [$A, null, $B]",
        r#"{"ui":[true,$A,$B]}"#,
    ] {
        assert_one_error(template, Code::BadEnvelope, "not a message", 2);
    }
    for template in [
        "[\n// a\n$A,\n// b\n$B\n]",
        "[$A /* a */,$B /* ] */]",
        "Look: [ # a\n$A, # b\n$B]",
    ] {
        assert_one_error(template, Code::InvalidJson, "comments", 2);
    }
}

#[test]
fn an_extra_brace_does_not_turn_an_update_into_a_deletion() {
    for members in [
        r#""path":"/x"}},"value":1"#,
        r#""path":"/x"}}} , "value":1"#,
        r#""path":"/x"}} "value":1"#,
    ] {
        for template in ["$A\n$B\n@\n", "[$A,$B,@]"] {
            assert_one_error(
                &template.replace('@', &fill(members)),
                Code::UnbalancedBrackets,
                "closed already",
                2,
            );
        }
    }
}

#[test]
fn a_deletion_goes_out_with_the_next_lexeme_or_the_end_of_the_line_or_the_turn() {
    let deletion = fill(r#""path":"/x""#);
    let text = lines(&[CREATE, &hello()]) + &deletion;
    for next in ["\n", " {", ",{", "Bye"] {
        let mut gate = Gate::new(&Catalogs::builtin(), rejecting());
        assert_eq!(gate.push(text.as_bytes()).len(), 2);
        assert!(
            matches!(&gate.push(next.as_bytes())[0], Event::Message(message) if message.as_str() == deletion)
        );
    }
    assert_eq!(check(&text).messages[2], deletion);
}

/// Answers that speak of code, and show some.
const SAMPLES: [&str; 22] = [
    "Save this:\n```json\n{\n  \"name\": \"app\",\n  \"version\": \"1.0\",\n  \"tags\": []\n}\n```",
    "Rows:\n```\n[{\"id\":1},{\"id\":2}]\n```",
    "Post it:\n```json\n{\"messages\":[{\"role\":\"user\",\"content\":\"the surface area\"}]}\n```",
    "So:\n```js\n{ id: 1 }\n```",
    "```json\n[1, 2]\n```",
    "```csharp\nclass A\n{\n  int x;\n}\n```",
    "```python\nrows = [\n    {\"a\": 1},\n]\n```",
    "````md\n```\n{ a: 1 }\n```\n{ b: 2 }\n````",
    "```bash\ncurl -d '{\"model\":\"m\",\"messages\":[{\"role\":\"user\"}]}' host\n```",
    "```xml\n<a2ui>\n  <p/>\n</a2ui>\n```",
    "It returns {\"version\": \"2.1\", \"ok\": true} or [{\"version\": \"1.0\"}].",
    "Send {\"messages\": [\"a\"]} to it.",
    "{name} is your name,\n{{ user.id }} your id, and\n{% if x %} a test.",
    "$$\n{a \\over b}\n$$",
    "[//]: # (a note)",
    "Each looks like `{\"version\":\"v0.9\", ...}`.",
    "Or `{\"deleteSurface\":{\"surfaceId\":…}}`.",
    "The form is `<a2ui-json>[{…}]</a2ui-json>`.",
    "Put it in tags (like <a2ui-json>[...]</a2ui-json>).",
    "我会用<a2ui-json>和</a2ui-json>包裹。",
    "Open with <a2ui-json>\nand close with </a2ui-json>.",
    "<think> marks the reasoning.",
];

#[test]
fn samples_of_code_are_prose_and_hide_nothing() {
    for sample in SAMPLES {
        for messages in [
            "$A\n$B\n",
            "```json\n[$A,$B]\n```\n",
            "<think>\n$A</think>$A$B",
        ] {
            let outcome = read(&format!("{sample}\n{messages}And again.\n{sample}\n"));
            assert_eq!(outcome.faults, [], "{sample}");
            assert_eq!(outcome.messages, [CREATE.to_owned(), hello()], "{sample}");
            assert_eq!(outcome.text.matches(sample).count(), 2, "{sample}");
        }
    }
}

#[test]
fn messages_are_found_in_a_fence_with_any_label() {
    for template in [
        "Hi\n```js\nconst ui = [$A,$B];\n```",
        "Hi\n```json\n// the screen\n$A\n$B\n```",
        "Hi\n```xml\n<a2ui-json>\n```json\n[$A,$B]\n```\n</a2ui-json>\n```",
        "Hi\n```a2ui\n[$A,$B]\n```\nBye",
        "```\n<think>$A</think>\n$A\n$B\n```",
        "Hi\n```json\n{\"note\":\"See ```this```\",\"out\":$S}\n```",
        "Send `$A` and `$B`.",
    ] {
        let outcome = read(template);
        assert_eq!(
            (outcome.faults, outcome.summary.accepted),
            (vec![], 2),
            "{template}"
        );
    }
}

/// Each has a fault that is certain only once its text is known not to be prose.
const NOT_PROSE: [&str; 13] = [
    "```json\n{\"title\":\"Hi\"}\n```\n",
    "Hi\n```json\n{\"type\":\"Card\",\"title\":\"Hi\"}\n```\n",
    "Hi\n```json\n{title: 'Hi', children: []}\n```\n",
    "Hi\n```json\n{\"title\":\"Hi\",",
    "Hi\n```js\n// more\n{\"id\":\"a\",\"component\":\"Text\"}\n```\n",
    "Hi\n```a2ui\nroot = Text()\n```\n",
    "Hi <a2ui> root = Text()\n",
    "Hi <a2ui-json>no</a2ui-json>\n",
    "<a2ui_json>\n<thing>\n</a2ui_json>\n",
    "Hi: {\"surfaceId\":\"s\",\"components\":[]}\n",
    "Hi: [{\"id\":\"root\",\"component\":\"Text\"}]\n",
    "Hi: {\"type\":\"deleteSurface\",\"surfaceId\":\"s\"}\n",
    "Hi: {\"delete_surface\":{\"surfaceId\":\"s\"}}\n",
];

#[test]
fn ui_in_a_form_of_the_models_own_is_an_error_wherever_it_stands() {
    for text in NOT_PROSE
        .into_iter()
        .chain([r#"Send `{"deleteSurface":{"id":"s"}}`."#])
    {
        assert_ne!(read(text).errors(), [], "{text}");
    }
}

#[test]
fn a_syntax_fault_is_known_at_the_byte_that_shows_it_is_not_in_prose() {
    for text in NOT_PROSE {
        let mut gate = Gate::new(&Catalogs::builtin(), rejecting());
        for (at, byte) in text.bytes().enumerate() {
            for event in gate.push(&[byte]) {
                if let Event::Fault(fault) = event {
                    assert_eq!(fault.known_at, at as u64 + 1, "{text}");
                }
            }
        }
    }
}

#[test]
fn a_wrapper_may_say_in_other_ways_that_it_has_no_messages() {
    let options = crate::common::options(|options| options.require_messages = true);
    for member in [
        r#""a2ui_json":"[]""#,
        r#""a2ui_json":"""#,
        r#""a2ui":null"#,
        r#""ui":[]"#,
    ] {
        let text = format!(r#"{{"reply":"Hi",{member}}}"#);
        let outcome = crate::common::check_with(&Catalogs::builtin(), &options, &text);
        assert_eq!(outcome, read(&text));
        assert_eq!(
            (outcome.faults, &*outcome.text),
            (vec![], "Hi\n"),
            "{member}"
        );
    }
    let chat = read(r#"{"messages":[{"role":"user"}],"ui":[$A,$B]}"#);
    assert_eq!((chat.faults, chat.summary.accepted), (vec![], 2));
}
