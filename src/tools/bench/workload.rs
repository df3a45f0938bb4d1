//! Answers to measure on: the user's own, or built-in ones of many kinds.

use fastrand::Rng;
use serde_json::Value;
use struson::{
    reader::{JsonReader, JsonStreamReader},
    writer::{JsonStreamWriter, JsonWriter, WriterSettings},
};

use super::{
    Peer,
    screen::{Recipe, Writer},
};
use crate::{Catalogs, Dialect, Event, Gate, Levels, OnError, Options};

/// About how long a built-in answer is, and how many a workload has.
const ANSWER_BYTES: usize = 100_000;
const ANSWERS: usize = 8;

/// Answers, with what they are checked against.
pub struct Workload {
    /// What a table calls it.
    pub name: String,
    /// The catalogs.
    pub catalogs: Catalogs,
    /// The gate's settings.
    pub options: Options,
    /// Each is one conversation.
    pub answers: Vec<Vec<u8>>,
}

impl Workload {
    /// A workload under the default options.
    pub fn new(name: &str, catalogs: &Catalogs, answers: Vec<Vec<u8>>) -> Self {
        Self {
            name: name.to_owned(),
            catalogs: catalogs.clone(),
            options: Options::default(),
            answers,
        }
    }

    /// The built-in workloads. The first is the most ordinary.
    pub fn built_in() -> Vec<Self> {
        let usual = Recipe {
            dialect: Dialect::V0_9,
            cards: 3,
            rows: 4,
            words: 6,
            foreign: false,
        };
        let same = |_: &mut Rng, line: &str| format!("{line}\n");
        vec![
            generated("screens", usual, same),
            generated(
                "components",
                Recipe {
                    cards: 12,
                    rows: 1,
                    ..usual
                },
                same,
            ),
            generated(
                "data",
                Recipe {
                    cards: 1,
                    rows: 200,
                    ..usual
                },
                same,
            ),
            generated(
                "long text",
                Recipe {
                    words: 300,
                    ..usual
                },
                same,
            ),
            generated(
                "non-ASCII",
                Recipe {
                    words: 30,
                    foreign: true,
                    ..usual
                },
                same,
            ),
            generated("sorted keys", usual, |_, line| {
                format!("{}\n", line.parse::<Value>().unwrap_or_default())
            }),
            generated("in prose", usual, |_, line| {
                format!("And this is next.\n```json\n{}\n```\n", pretty(line))
            }),
            generated("faults", usual, spoil),
            generated(
                "v0.8",
                Recipe {
                    dialect: Dialect::V0_8,
                    ..usual
                },
                same,
            ),
            generated(
                "v1.0-draft",
                Recipe {
                    dialect: Dialect::V1Draft,
                    ..usual
                },
                same,
            ),
            generated(
                "1.0",
                Recipe {
                    dialect: Dialect::V1,
                    ..usual
                },
                same,
            ),
            generated(
                "tiny messages",
                Recipe {
                    cards: 1,
                    rows: 1,
                    ..usual
                },
                |_, line| {
                    format!("{line}\n").repeat(if line.contains("/rows/0/price\",\"value") {
                        200
                    } else {
                        1
                    })
                },
            ),
            generated(
                "huge messages",
                Recipe {
                    cards: 500,
                    rows: 2000,
                    ..usual
                },
                same,
            ),
        ]
    }

    /// The length of all the answers.
    pub fn bytes(&self) -> usize {
        self.answers.iter().map(Vec::len).sum()
    }

    /// A new gate, as `check` makes it.
    pub fn gate(&self, stateless: bool) -> Gate {
        Gate::new(&self.catalogs, super::checking(&self.options, stateless))
    }

    /// The peer, and each answer as it needs it: the well-formed messages, a line each. Finding those costs it
    /// nothing. Of several catalogs, it gets the one under which most messages are valid.
    pub fn peer(&self) -> Option<(Peer, Vec<Vec<u8>>)> {
        let lenient = Options {
            stateless: true,
            on_error: OnError::Reject,
            levels: Levels::lenient(),
            ..self.options.clone()
        };
        let as_lines = |answer: &Vec<u8>| {
            let mut lines = Vec::new();
            for event in Gate::new(&self.catalogs, lenient.clone()).push(answer) {
                if let Event::Message(message) = event {
                    let text = &answer[message.span().start as usize..message.span().end as usize];
                    lines.extend(
                        text.iter()
                            .map(|&byte| if byte == b'\n' { b' ' } else { byte })
                            .chain(*b"\n"),
                    );
                }
            }
            lines
        };
        let lines: Vec<_> = self.answers.iter().map(as_lines).collect();
        let peers = self
            .catalogs
            .schemas()
            .filter_map(|schema| Peer::new(&schema));
        let peer = peers.max_by_key(|peer| peer.check(lines.iter().take(64).map(Vec::as_slice)))?;
        Some((peer, lines))
    }
}

fn generated(name: &str, recipe: Recipe, write: impl Fn(&mut Rng, &str) -> String) -> Workload {
    let rng = &mut Rng::with_seed(7);
    let answer = |_| {
        let mut text = String::new();
        while text.len() < ANSWER_BYTES {
            let surface = Writer::new(recipe, rng).surface(&format!("view_{}", text.len()));
            text.extend(surface.lines().map(|line| write(rng, line)));
        }
        text.into_bytes()
    };
    Workload::new(
        name,
        &Catalogs::builtin(),
        (0..ANSWERS).map(answer).collect(),
    )
}

fn pretty(line: &str) -> String {
    let mut text = Vec::new();
    let mut writer = JsonStreamWriter::new_custom(
        &mut text,
        WriterSettings {
            pretty_print: true,
            ..<_>::default()
        },
    );
    _ = JsonStreamReader::new(line.as_bytes()).transfer_to(&mut writer);
    _ = writer.finish_document();
    String::from_utf8(text).unwrap_or_default()
}

/// Gives about one message in four a fault.
fn spoil(rng: &mut Rng, line: &str) -> String {
    let spoilt = match rng.u8(..8) {
        0 => line[..line.len() - 1].to_owned(),
        1 => line.replacen("\"text\":", "\"txet\":", 1),
        2 => line.replacen("\"Card\"", "\"Panel\"", 1),
        3 => line.replacen("\"caption\"", "\"title\"", 1),
        4 => line.replacen("\"path\":\"/rows/0/price\",", "", 1),
        _ => line.to_owned(),
    };
    spoilt + "\n"
}
