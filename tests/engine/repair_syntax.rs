//! Repair reads comments, other quotes, messages in strings and closers of the wrong kind, and loses nothing by it.

use emitgate::{Catalogs, Code, Framing, Gate, OnError, Options};
use fastrand::Rng;
use serde_json::Value;

use crate::common::{
    CREATE, Outcome, check, fill, fixture, lines, options, random, read, show, turn,
};

const ROOT: &str = r#"{"id":"root","component":"Text","text":"Hi"}"#;

fn repairing() -> Options {
    options(|options| options.repair = true)
}

/// Reads a text whole and a byte at a time, which must agree.
fn read_with(options: &Options, text: &str) -> Outcome {
    let gate = || Gate::new(&Catalogs::builtin(), options.clone());
    let whole = turn(&mut gate(), [text.as_bytes()]);
    assert_eq!(
        turn(&mut gate(), text.as_bytes().chunks(1)),
        whole,
        "{text}"
    );
    whole
}

fn repair(text: &str) -> Outcome {
    read_with(&repairing(), text)
}

fn values(messages: &[impl AsRef<str>]) -> Vec<Value> {
    let parse = |message: &str| serde_json::from_str(message).unwrap();
    messages.iter().map(|text| parse(text.as_ref())).collect()
}

/// Asserts that a text with an error is mended into these messages, and gives its prose.
#[track_caller]
fn mends(text: &str, messages: &[&str]) -> String {
    let outcome = repair(text);
    assert_eq!(outcome.errors(), [], "{text}\n{:?}", outcome.faults);
    assert_eq!(values(&outcome.messages), values(messages), "{text}");
    assert!(outcome.faults.iter().any(|fault| fault.repaired), "{text}");
    assert_ne!(check(text).errors(), [], "{text}");
    outcome.text
}

/// Asserts that a data update is an error and is not forwarded, and that the next message is.
#[track_caller]
fn refuses(update: &str) -> Outcome {
    let outcome = repair(&lines(&[CREATE, update, &show(ROOT)]));
    assert_ne!(outcome.errors(), [], "{update}");
    assert_eq!(outcome.messages, [CREATE, &show(ROOT)], "{update}");
    outcome
}

fn data(value: &str) -> String {
    fill(&format!(r#""path":"/a","value":{value}"#))
}

#[track_caller]
fn mends_value(written: &str, meant: &str) {
    let screen = show(ROOT);
    let messages = [CREATE, &data(meant), &screen];
    let written = data(written);
    mends(&lines(&[CREATE, &written, &screen]), &messages);
    mends(&format!("[{CREATE},{written},{screen}]"), &messages);
}

/// `@` stands for the creation, and `%` for the components.
fn screen(layout: &str, spell: impl Fn(&str) -> String) -> String {
    layout
        .replace('@', &spell(CREATE))
        .replace('%', &spell(&show(ROOT)))
}

#[track_caller]
fn mends_screen(layout: &str, spell: impl Fn(&str) -> String) -> String {
    mends(&screen(layout, spell), &[CREATE, &show(ROOT)])
}

fn python(json: &str) -> String {
    json.replace("\":", "\": ").replace('"', "'")
}

fn quoted(json: &str) -> String {
    Value::from(json).to_string()
}

#[test]
fn a_comment_in_a_message_goes_whatever_it_holds() {
    for remark in [
        "a note",
        r#"it's "so"#,
        "{a} ] [",
        "see https://example.com/a#b",
        "“ß” * /",
        r#"{"version":"v0.9","deleteSurface":{"surfaceId":"s"}}"#,
    ] {
        for comment in [
            format!("/* {remark} */"),
            format!("/** {remark}\n */"),
            format!("// {remark}\n"),
            format!("# {remark}\r\n"),
        ] {
            let value = r#"{ ~ "k" ~ : ~ [ ~ 1~, ~ "//x" ~ ], ~ "n":null~}"#;
            mends_value(&value.replace('~', &comment), r#"{"k":[1,"//x"],"n":null}"#);
        }
    }
}

#[test]
fn a_comment_before_the_last_brace_is_named_as_one() {
    let text = screen("@\n%", str::to_owned).replace("]}}", "]} /* a */\n}");
    let text = text
        .replace("/* a */\n", "\n// done\n")
        .replace("\n{", "\n{\n");
    mends(&text, &[CREATE, &show(ROOT)]);
    assert_eq!(repair(&text).faults[0].message, "JSON has no comments.");
}

#[test]
fn comments_around_messages_go() {
    for layout in [
        "[\n// make it\n@, # it's \"full\"\n% /* ] */\n]",
        "[@,\n// {\"version\":\"v0.9\",\"deleteSurface\":{\"surfaceId\":\"s\"}},\n%]",
        "<a2ui-json>\n// first\n@\n/* second */\n%\n</a2ui-json>",
        "{ // the answer\n\"messages\": [@, // next\n%] // done\n}",
        "{\"messages\": /* two */ [@,%]}",
    ] {
        assert_eq!(mends_screen(layout, str::to_owned).trim(), "", "{layout}");
    }
    let wrapper = r#"{"a":"Hi", /* b */ "ui":[@,%], /* c */ "d":"Bye",} End"#;
    assert_eq!(mends_screen(wrapper, str::to_owned), "Hi\nBye\nEnd");
}

#[test]
fn comments_go_from_declared_lines_too() {
    let mut options = repairing();
    options.framing = Framing::Jsonl;
    let outcome = read_with(&options, &screen("// a\n@ # b\n%\n", python));
    assert_eq!(outcome.errors(), []);
    assert_eq!(values(&outcome.messages), values(&[CREATE, &show(ROOT)]));
}

#[test]
fn a_comment_that_stands_for_something_left_out_stays_an_error() {
    for comment in [
        "// ... more rows\n",
        "/* rest of the items */",
        "/* … */",
        "# 20 more\n",
        "// other rows\n",
        "// Add further rows as needed\n",
    ] {
        let update = repair(&lines(&[CREATE, &data(&format!("[1, {comment}]"))]));
        let list = repair(&screen(
            &format!("[@, /* a */ %, {comment}]"),
            str::to_owned,
        ));
        assert_eq!(list.messages.len(), 2);
        for outcome in [update, list] {
            let error = outcome.faults.iter().find(|fault| fault.is_error());
            assert!(error.unwrap().message.contains("left out"), "{comment}");
        }
    }
    let dots = repair(&screen("Here: [@, %, ...]", python));
    assert_eq!(dots.errors(), [Code::InvalidJson]);
    mends_value("[1, // other rows\n2]", "[1,2]");
    mends_value("[1, // the first row\n]", "[1]");
}

#[test]
fn what_only_looks_like_a_comment_is_not_dropped() {
    for value in [
        "[\n#fff,\n#000\n]",
        "{\"a\":\"the \"# of guests\" field\"\n}",
        r#"{"a":[1], // note "b":2}"#,
        r#"[1, /* never ends ]"#,
        "[1/* a */2]",
    ] {
        refuses(&data(value));
    }
    for layout in ["```json\n[@, // next %]\n```", "[@, /* next\n%]"] {
        let outcome = repair(&screen(layout, str::to_owned));
        assert_eq!(outcome.errors()[0], Code::InvalidJson, "{layout}");
    }
}

#[test]
fn strings_in_other_quotes_keep_their_text() {
    for (written, meant) in [
        (r#"'say "hi"'"#, r#""say \"hi\"""#),
        (r"'it\'s a \\'", r#""it's a \\""#),
        ("'it's the dogs' café's'", r#""it's the dogs' café's""#),
        (r#"['a', "it's “b”"]"#, r#"["a","it's “b”"]"#),
        ("'} // ] # /*'", r#""} // ] # /*""#),
        ("{“a”: “it’s “b”, c”}", r#"{"a":"it’s “b”, c"}"#),
        (
            r#"[“a "b", c”, ”d”, “e", “”]"#,
            r#"["a \"b\", c","d","e",""]"#,
        ),
        ("{‘a’: ‘it’s’}", r#"{"a":"it’s"}"#),
        (
            "{'a': [True, False, None, '']}",
            r#"{"a":[true,false,null,""]}"#,
        ),
    ] {
        mends_value(written, meant);
    }
}

#[test]
fn quotes_with_no_sure_reading_stay_an_error() {
    for value in [
        "['a' 'b']",
        "['a, 'b']",
        "'say 'hi', then go'",
        "[“a, “b”]",
        "'open",
        "[{'a':1}, ...]",
    ] {
        refuses(&data(value));
    }
}

#[test]
fn whole_messages_in_pythons_quotes_are_read_in_any_layout() {
    for (layout, prose) in [
        ("@\n%\n", ""),
        ("[@,\n %]", ""),
        ("Here: [@, %] It's done.", "Here: It's done."),
        ("```python\n[@, %]\n```", ""),
        (
            "{'say': 'Hi', 'messages': [@, %], 'end': 'Bye'}",
            "Hi\nBye\n",
        ),
    ] {
        assert_eq!(mends_screen(layout, python), prose, "{layout}");
        mends_screen(layout, |json| python(json).replace(",'", ",\n  '"));
    }
}

#[test]
fn one_message_that_cannot_be_mended_costs_no_other() {
    let bad = python(&data("[1 2]"));
    for layout in ["@\n~\n%", "[@, ~, %]"] {
        let outcome = repair(&screen(layout, python).replace('~', &bad));
        assert_eq!(outcome.errors(), [Code::InvalidJson]);
        assert_eq!(values(&outcome.messages), values(&[CREATE, &show(ROOT)]));
    }
}

#[test]
fn other_quotes_make_no_deletion_and_close_no_cut_data() {
    refuses(&python(&fill(r#""path":"/a"}},"value":1"#)));
    refuses(python(&data(r#"{"b":{"c":1}~"#)).trim_end_matches("~}}"));
}

#[test]
fn a_fault_behind_a_comment_is_reported_in_its_place() {
    let component = "{'id':'root', /* é */ 'component':'Divider','axis':'up'}";
    let text = lines(&[CREATE, &show(component)]);
    let outcome = repair(&text);
    assert_eq!(outcome.codes()[..2], [Code::InvalidJson, Code::BadEnum]);
    let fault = &outcome.faults[1];
    assert_eq!(&text[fault.start as usize..fault.end as usize], "'up'");
}

#[test]
fn messages_written_as_strings_are_read() {
    for layout in [
        "[@, %]",
        "<a2ui-json>\n[@,%]\n</a2ui-json>",
        "```json\n[\n  @,\n  %\n]\n```",
        "@\n%\n",
        r#"{"messages":[@,%]}"#,
    ] {
        assert_eq!(mends_screen(layout, quoted).trim(), "", "{layout}");
        mends_screen(layout, |json| quoted(&python(json)));
    }
    for layout in [
        "[@,%]",
        "@\n%",
        "Here it is:\n<a2ui-json>[@,%]</a2ui-json>",
        "[@, // it's \"next\"\n%,]",
    ] {
        let answer = screen(layout, |json| json.replace("\"s\",", "\"s\", // \"é\" a\n"));
        mends(&quoted(&answer), &[CREATE, &show(ROOT)]);
    }
    assert_eq!(repair(&screen("[@,%]", quoted)).faults.len(), 1);
}

#[test]
fn a_string_that_is_cut_or_holds_no_message_stays_an_error() {
    let answer = quoted(&screen("@\n%", str::to_owned));
    for cut in [1, 2, 20] {
        let outcome = repair(&answer[..answer.len() - cut]);
        assert_ne!(outcome.errors(), [], "{cut}");
    }
    let outcome = repair(&screen(r#"[@,"and then",%]"#, str::to_owned));
    assert_eq!(outcome.errors(), [Code::BadEnvelope]);
}

#[test]
fn prose_in_quotes_stays_prose() {
    let text = "\"Hello,\" it's {name}.\n# Title\n['a', \"b\"] // c\n";
    let outcome = repair(text);
    assert_eq!((outcome.faults.len(), &*outcome.text), (0, text));
}

#[test]
fn a_closer_of_the_wrong_kind_is_swapped_and_moves_no_data() {
    mends_value(r#"{"x":{"a":[1,2},"b":3}}"#, r#"{"x":{"a":[1,2],"b":3}}"#);
    mends_value(r#"[[{"a":1],2],3]"#, r#"[[{"a":1},2],3]"#);
    mends_value(r#"[{"a":[1}]]"#, r#"[{"a":[1]}]"#);
    for layout in ["[@,%}", r#"{"messages":[@,%}}"#, r#"{"messages":[@,%]]"#] {
        let layout = format!("{layout}\nBye");
        assert_eq!(mends_screen(&layout, str::to_owned), "Bye", "{layout}");
    }
    let wrapper = r#"{"messages":[@,%},"say":"Bye"}"#;
    assert_eq!(mends_screen(wrapper, str::to_owned), "Bye\n");
    for end in ["}}}]", "]}]]", "]}]"] {
        let text = screen(r#"{"messages":[@,%],"say":"Bye"}"#, str::to_owned);
        let prose = mends(&text.replace("]}}]", end), &[CREATE, &show(ROOT)]);
        assert_eq!(prose, "Bye\n", "{end}");
    }
}

#[test]
fn all_the_slips_combine_in_one_message() {
    let row = r#"{"id":"root","component":"Row","children":["a"]}"#;
    let text = r#"{"id":"a","component":"Text","text":"it's"}"#;
    let meant = show(&format!("{row},{text}"));
    let written = show(
        "{'id':'root', // the \"row\"\n“component”:“Row”,'children':['a',}, \
         /* { */ {'id':'a','component':'Text','text':'it's',}",
    );
    let written = written.replace("['a',}", "['a',}}");
    let written = written.strip_suffix('}').unwrap();
    for text in [
        lines(&[CREATE, written]),
        format!("[{CREATE}, // next\n{written}]"),
        format!("[{},{}]", quoted(CREATE), quoted(written)),
    ] {
        mends(&text, &[CREATE, &meant]);
    }
}

/// Writes a value with comments, other quotes and trailing commas at random.
fn loosely(rng: &mut Rng, value: &Value) -> String {
    let comment = *random::pick(rng, &["", "", "", "", "\n", "/* \"} */", " // it's ]\n"]);
    let comma = *random::pick(rng, &["", "", ","]);
    let written = match value {
        Value::String(text) => {
            let (open, close) = *random::pick(rng, &[('"', '"'), ('\'', '\''), ('“', '”')]);
            let json = quoted(text);
            format!("{open}{}{close}", &json[1..json.len() - 1])
        }
        Value::Array(items) if !items.is_empty() => {
            let items: Vec<_> = items.iter().map(|item| loosely(rng, item)).collect();
            format!("[{}{comma}]", items.join(","))
        }
        Value::Object(members) if !members.is_empty() => {
            let members: Vec<_> = members
                .iter()
                .map(|(key, value)| {
                    let key = loosely(rng, &key.as_str().into());
                    format!("{key}:{}", loosely(rng, value))
                })
                .collect();
            format!("{{{}{comma}}}", members.join(","))
        }
        _ => value.to_string(),
    };
    written + comment
}

#[test]
fn any_mix_gives_the_original_and_no_damage_makes_chunks_matter() {
    let original = values(&check(read(fixture("good/harbour.jsonl"))).messages);
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let text = match rng.u8(..3) {
            0 => loosely(rng, &original.clone().into()),
            1 => loosely(rng, &serde_json::json!({ "messages": original })),
            _ => {
                let items = original.iter().map(|message| loosely(rng, message));
                Value::from_iter(items).to_string()
            }
        };
        let outcome = repair(&text);
        assert_eq!(outcome.errors(), [], "{text}");
        assert_eq!(values(&outcome.messages), original, "{text}");

        for _ in 0..4 {
            let damaged = random::damage(rng, text.as_bytes());
            let mut options = repairing();
            options.on_error = *random::pick(rng, &[OnError::Salvage, OnError::Reject]);
            options.progressive = rng.bool();
            let gate = || Gate::new(&Catalogs::builtin(), options.clone());
            assert_eq!(
                turn(&mut gate(), random::chunks(rng, &damaged)),
                turn(&mut gate(), [&damaged[..]]),
                "{}",
                String::from_utf8_lossy(&damaged)
            );
        }
    }
}

#[test]
fn a_string_within_a_string_is_an_error_in_any_chunks() {
    let twice = quoted(&quoted(&fill(r#""path":"/a""#)));
    let escaped = twice.replacen("\"\\\"", "\"", 1);
    for text in [twice, format!("So {{\"ui\":{escaped}}}"), escaped] {
        for options in [Options::default(), repairing()] {
            assert_ne!(read_with(&options, &text).errors(), [], "{text}");
        }
    }
}

#[test]
fn a_key_is_repaired_in_a_message_with_other_quotes() {
    let slider = r#"{"id":"root","component":"Slider","value":1,"max":5}"#;
    let written = python(&show(&slider.replace("max", "maxValue")));
    mends(&lines(&[CREATE, &written]), &[CREATE, &show(slider)]);
}
