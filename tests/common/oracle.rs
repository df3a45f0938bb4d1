//! Holds a stateless gate to the verdicts of the `jsonschema` crate.

use emitgate::{Catalogs, Code, Dialect, Framing, Gate, Level, Options};
use fastrand::Rng;
use jsonschema::Validator;
use serde_json::Value;

use super::{options, random, turn};

pub fn validator(schema: &Value) -> Validator {
    jsonschema::options()
        .should_validate_formats(true)
        .build(schema)
        .unwrap()
}

pub fn stateless(dialect: Dialect) -> Options {
    options(|options| {
        (options.stateless, options.protocol, options.framing) =
            (true, Some(dialect), Framing::Jsonl);
        options
            .levels
            .set(Code::UnknownCatalog, Level::Allow)
            .unwrap();
    })
}

/// Edits the messages that `source` gives at random, and compares verdicts. Both verdicts must be common.
pub fn assert_agree(
    catalogs: &Catalogs,
    dialect: Dialect,
    oracle: &Validator,
    rounds: u64,
    mut source: impl FnMut(&mut Rng) -> Value,
) {
    let (mut gate, mut valid) = (Gate::new(catalogs, stateless(dialect)), 0);
    for seed in 0..rounds {
        let rng = &mut Rng::with_seed(seed);
        let mut message = source(rng);
        (0..rng.usize(..3)).for_each(|_| random::edit(rng, &mut message));
        let text = random::shuffled(rng, &message);
        let outcome = turn(&mut gate, random::chunks(rng, text.as_bytes()));
        let is_valid = oracle.is_valid(&message);
        assert_eq!(
            outcome.summary.accepted == 1,
            is_valid,
            "{dialect}, seed {seed}: {text}\n{:#?}",
            outcome.faults
        );
        assert_eq!(outcome.errors().is_empty(), is_valid, "{text}");
        valid += u64::from(is_valid);
    }
    assert!(
        (rounds / 10..rounds * 9 / 10).contains(&valid),
        "{valid} of {rounds} were valid"
    );
}

/// A message drawn from an effective schema. Most are about components, since most of the schema is.
pub fn draw_message(rng: &mut Rng, schema: &Value) -> Value {
    let mut draws = std::iter::repeat_with(|| random::draw(rng, schema, schema, 0))
        .take(6)
        .peekable();
    let first = draws.peek().cloned();
    draws
        .find(|message| message.to_string().contains("\"component\""))
        .or(first)
        .unwrap()
}
