//! What must hold for any bytes at all. Each function is one fuzz target.

#[path = "../../tests/common/mod.rs"]
#[allow(unexpected_cfgs)]
mod common;

use std::sync::LazyLock;

use common::{
    CREATE, Outcome, check, check_with, fill, lines, options, oracle, random, show, turn,
};
use emitgate::{
    CatalogFile, Catalogs, Code, Dialect, Framing, Gate, Options, Provider,
    recording::{Cue, Cutting, Player, log},
};
use fastrand::Rng;
use serde_json::{Value, json};

static ANYTHING: LazyLock<Catalogs> =
    LazyLock::new(|| Catalogs::schema(CatalogFile::new("any", json!(true))).unwrap());

/// Choices that follow from the input, so that any text file can be a seed.
fn choices(bytes: &[u8]) -> Rng {
    Rng::with_seed(bytes.len() as u64)
}

/// The outcome, which must not depend on the chunks.
fn either_way(catalogs: &Catalogs, options: &Options, bytes: &[u8]) -> Outcome {
    let whole = check_with(catalogs, options, bytes);
    assert_eq!(
        turn(
            &mut Gate::new(catalogs, options.clone()),
            random::chunks(&mut choices(bytes), bytes)
        ),
        whole
    );
    whole
}

fn assert_passes_again(forwarded: &[String]) {
    let again = check(forwarded.join("\n"));
    assert_eq!(again.messages, forwarded, "{:?}", again.faults);
}

pub fn lexer(bytes: &[u8]) {
    // The space keeps a byte order mark from counting as one.
    let line = &[b" ", bytes.split(|&byte| byte == b'\n').next().unwrap()].concat();
    let outcome = either_way(
        &ANYTHING,
        &options(|options| {
            (
                options.framing,
                options.limits.nesting,
                options.limits.faults,
            ) = (Framing::Jsonl, 127, 9999)
        }),
        line,
    );
    let is_json = outcome.summary.messages == 1
        && outcome
            .codes()
            .iter()
            .all(|&code| code == Code::DuplicateKey);
    assert!(is_json == serde_json::from_slice::<Value>(line).is_ok());
}

pub fn framer(bytes: &[u8]) {
    let bits = choices(bytes).u8(..);
    let mode = options(|mode| {
        [mode.progressive, mode.fail_fast] = [bits & 1 != 0, bits & 6 == 0];
        mode.framing = if bits & 24 == 0 {
            Framing::Jsonl
        } else {
            Framing::Auto
        };
    });
    assert_passes_again(&either_way(&Catalogs::builtin(), &mode, bytes).messages);
    either_way(&ANYTHING, &mode, bytes);
}

pub fn gate(bytes: &[u8]) {
    static ORACLES: LazyLock<[jsonschema::Validator; 5]> = LazyLock::new(|| {
        Dialect::ALL.map(|dialect| {
            oracle::validator(
                &Catalogs::builtin()
                    .effective_schema(dialect.basic_catalog_id(), dialect)
                    .unwrap(),
            )
        })
    });
    // The oracle takes exponential time on nested calls.
    for line in bytes
        .split(|&byte| byte == b'\n')
        .filter(|line| line.windows(4).filter(|word| word == b"args").count() < 6)
    {
        let Ok(message) = serde_json::from_slice::<Value>(line) else {
            continue;
        };
        for (dialect, validator) in Dialect::ALL.into_iter().zip(&*ORACLES) {
            let outcome = either_way(&Catalogs::builtin(), &oracle::stateless(dialect), line);
            assert!(
                outcome.codes().contains(&Code::DuplicateKey)
                    || (outcome.summary.accepted == 1) == validator.is_valid(&message),
                "{dialect}"
            );
        }
    }
}

pub fn repair(bytes: &[u8]) {
    let mode = options(|mode| (mode.repair, mode.progressive) = (true, choices(bytes).bool()));
    let forwarded = either_way(&Catalogs::builtin(), &mode, bytes).messages;
    assert_passes_again(&forwarded);
}

/// A line that holds only `--` ends a turn.
pub fn edits(bytes: &[u8]) {
    let rng = &mut choices(bytes);
    let lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
    let turns = lines.split(|line| line == b"--\n").take(4);
    let answers: Vec<_> = turns.map(<[_]>::concat).collect();
    let answers: Vec<_> = answers.iter().map(Vec::as_slice).collect();
    let mode = common::edits::any_mode(rng);
    common::edits::assert_promises(rng, &mode, &answers);
}

pub fn expressions(bytes: &[u8]) {
    let mut messages = vec![CREATE.to_owned()];
    for text in String::from_utf8_lossy(bytes)
        .lines()
        .map(|line| json!(line))
    {
        let call = json!({ "id": "root", "component": "Text", "text": { "call": "formatString", "args": { "value": text } } });
        let field = json!({ "id": "root", "component": "TextField", "label": { "path": text }, "validationRegexp": text });
        messages.extend([
            show(&call.to_string()),
            show(&field.to_string()),
            fill(&format!(r#""path":{text},"value":[{text}]"#)),
        ]);
    }
    assert_passes_again(&check(messages.join("\n")).messages);
}

pub fn catalog(bytes: &[u8]) {
    let Ok(file) = CatalogFile::parse("fuzz", bytes) else {
        return;
    };
    let component =
        r#"{"id":"root","component":"A","a":{"path":"/a"},"b":[1,"x",{"c":null}],"child":"x"}"#;
    if let Ok(catalogs) =
        Catalogs::builtin().with(file.clone().with_id(Dialect::V0_9.basic_catalog_id()))
    {
        check_with(
            &catalogs,
            &Options::default(),
            lines(&[CREATE, &show(component)]),
        );
    }
    if let Ok(catalogs) = Catalogs::schema(file) {
        check_with(&catalogs, &Options::default(), component);
    }
}

pub fn vendors(bytes: &[u8]) {
    for provider in Provider::ALL.into_iter().chain(Provider::FRAMEWORKS) {
        assert_passes_again(
            &either_way(
                &Catalogs::builtin(),
                &options(|options| options.from = Some(provider)),
                bytes,
            )
            .messages,
        );
    }
    common::relays::assert_promises(&mut choices(bytes), bytes);
}

pub fn recording(bytes: &[u8]) {
    let play = |chunks: Vec<&[u8]>| {
        let mut text = Vec::new();
        let mut player = Player::new(None, Cutting::Tokens(0), |cue| {
            text.push(if let Cue::Chunk(chunk, _) = cue {
                chunk.to_vec()
            } else {
                Vec::new()
            });
            Ok(true)
        });
        let is_read =
            chunks.into_iter().all(|chunk| player.push(chunk).is_ok()) && player.finish().is_ok();
        (is_read, text)
    };
    assert_eq!(
        play(random::chunks(&mut choices(bytes), bytes)),
        play(vec![bytes])
    );
    let records = log::records(std::io::Cursor::new(bytes.to_vec()), "/text")
        .into_iter()
        .flatten();
    records.for_each(|(_, record)| _ = record.and_then(|record| log::answer(&record, "/text")));
}

pub fn state(bytes: &[u8]) {
    let catalogs = Catalogs::builtin();
    // With its checksum put right, damage reaches the code behind it.
    if let Ok(mut saved @ Value::Object(_)) = serde_json::from_slice(bytes) {
        saved["sha256"] = CatalogFile::new("", saved["state"].clone()).sha256().into();
        if let Ok(mut gate) = Gate::restore(&catalogs, Options::default(), saved.to_string()) {
            turn(
                &mut gate,
                [&include_bytes!("../../fixtures/faulty/pathless-update.jsonl")[..]],
            );
            gate.save().unwrap();
        }
    }
    let mut gate = Gate::new(&catalogs, Options::default());
    for answer in bytes.split(|&byte| byte == b'\n').take(12) {
        let mut restored =
            Gate::restore(&catalogs, Options::default(), gate.save().unwrap()).unwrap();
        assert_eq!(turn(&mut restored, [answer]), turn(&mut gate, [answer]));
    }
}
