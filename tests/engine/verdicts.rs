//! Verdicts equal those of other people's parsers and validators.

use emitgate::{CatalogFile, Catalogs, Code, Dialect, Framing};
use fastrand::Rng;
use serde_json::{Value, json};
use struson::reader::{JsonReader, JsonStreamReader, ReaderSettings};

use crate::common::{check_with, options, oracle, random};

#[test]
fn edited_messages_get_the_verdict_of_the_effective_schema() {
    let catalogs = Catalogs::builtin();
    for dialect in Dialect::ALL {
        let schema = catalogs
            .effective_schema(dialect.basic_catalog_id(), dialect)
            .unwrap();
        let validator = oracle::validator(&schema);
        oracle::assert_agree(&catalogs, dialect, &validator, 3000, |rng| {
            oracle::draw_message(rng, &schema)
        });
    }
}

fn struson_accepts(text: &[u8]) -> bool {
    let settings = ReaderSettings {
        restrict_number_values: false,
        ..ReaderSettings::default()
    };
    let mut reader = JsonStreamReader::new_custom(text, settings);
    reader.skip_value().is_ok() && reader.consume_trailing_whitespace().is_ok()
}

#[test]
fn the_lexer_agrees_with_serde_json_and_struson_on_what_is_json() {
    let anything = Catalogs::schema(CatalogFile::new("anything", json!(true))).unwrap();
    let (options, mut valid) = (options(|options| options.framing = Framing::Jsonl), 0);
    for seed in 0..30_000 {
        let rng = &mut Rng::with_seed(seed);
        let value = json!({ "a": random::any_value(rng), "bb": [random::any_value(rng), -1.5e-7] });
        let mut text = random::damage(rng, value.to_string().as_bytes());
        text.retain(|&byte| byte != b'\n');
        let outcome = check_with(&anything, &options, &text);
        let ours = outcome.summary.messages == 1
            && outcome
                .codes()
                .iter()
                .all(|&code| code == Code::DuplicateKey);
        let (theirs, shown) = (
            serde_json::from_slice::<Value>(&text),
            String::from_utf8_lossy(&text),
        );
        assert_eq!(ours, theirs.is_ok(), "{shown}");
        // struson does not convert numbers, so it takes those that no double can hold.
        if !theirs.is_err_and(|error| error.to_string().contains("out of range")) {
            assert_eq!(ours, struson_accepts(&text), "{shown}");
        }
        valid += u32::from(ours);
    }
    assert!(valid > 2000, "{valid}");
}
