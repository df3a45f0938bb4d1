//! A call of the render tool, whose arguments are `{surfaceId, components, data}` and not messages.
//!
//! The host's messages are written around the arguments as they arrive, and the pipeline reads those as any others.
//! They go in the order that a renderer needs, whatever the order of the keys: the surface if it is new, its
//! components, its data. What is wrong with the call itself is reported from here.

use std::ops::Range;

use serde_json::json;

use super::{
    Pipeline,
    places::{Run, Source},
    turn::Fate,
};
use crate::{
    dialect::{Dialect, Operation},
    fault::{
        Code, Fault, Owed, Position, Remedy, Severity,
        wording::{Words, quote, words},
    },
    json::{Document, Index, Kind, Lexer, Step, Tape},
    protocol::Site,
};

const KEYS: [&str; 3] = ["surfaceId", "components", "data"];
const HOW: &str =
    r#"Give an object with "surfaceId", a list of "components", and any "data" as an object."#;

#[derive(Debug)]
pub struct Call {
    text: Vec<u8>,
    lexer: Lexer,
    step: Step,
    stage: Stage,
    /// Where the arguments start in the model's text, and where the pipeline has read to in its own.
    start: Position,
    read: Position,
    /// The next key to look at, and the values of those that have been found.
    scan: Index,
    surface: Option<Index>,
    components: Option<Index>,
    data: Option<Index>,
    /// How many bytes of the arguments were needed for what the pipeline is now given.
    needed: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    BeforeComponents,
    /// Passing on the value at a token, of which the bytes before `sent` have been.
    Passing {
        value: Index,
        sent: usize,
    },
    BeforeData,
    Done,
}

impl Call {
    pub fn begin(pipeline: &mut Pipeline) -> Self {
        let read = pipeline.framer.end_position();
        Self {
            text: Vec::new(),
            lexer: Lexer::new(pipeline.judge.options().limits.nesting as usize),
            step: Step::More,
            stage: Stage::BeforeComponents,
            start: pipeline.outlet.places.position(read),
            read,
            scan: 1,
            surface: None,
            components: None,
            data: None,
            needed: 0,
        }
    }

    fn tape(&self) -> Tape<'_> {
        Tape {
            text: &self.text,
            tokens: self.lexer.tokens(),
        }
    }

    pub fn push(&mut self, pipeline: &mut Pipeline, more: &[u8]) {
        self.text.extend_from_slice(more);
        if self.step == Step::More {
            self.step = self.lexer.run_through(&self.text);
        }
        self.find_keys();
        while !pipeline.has_stopped() && self.advance(pipeline).is_some() {}
    }

    fn find_keys(&mut self) {
        while self.tape().kind(0) == Some(Kind::Object)
            && self.tape().kind(self.scan) == Some(Kind::Key)
        {
            let value = self.tape().get(self.scan + 1).map(|_| self.scan + 1);
            let next = self.tape().next_key(self.scan);
            let which = KEYS
                .iter()
                .position(|key| self.tape().says(self.scan, key.as_bytes()));
            if let Some(which) = which {
                let found = [&mut self.surface, &mut self.components, &mut self.data];
                *found[which] = found[which].or(value);
            }
            let Some(next) = next else { return };
            self.scan = next;
        }
    }

    /// Takes one step, if what has come allows it.
    fn advance(&mut self, pipeline: &mut Pipeline) -> Option<()> {
        let is_string = |token: &Index| self.tape().kind(*token) == Some(Kind::String);
        let surface = self.surface.filter(is_string)?;
        self.stage = match self.stage {
            Stage::BeforeComponents => match self.components {
                Some(value) => {
                    self.need(surface.max(value));
                    self.create(pipeline, surface);
                    self.open(
                        pipeline,
                        surface,
                        Operation::Components,
                        r#""components":"#,
                        value,
                    )
                }
                // The data alone will do for a surface that is there.
                None if self.step == Step::Done
                    && self.data.is_some()
                    && self.exists(pipeline, surface) =>
                {
                    self.needed = self.lexer.pos();
                    Stage::BeforeData
                }
                None => return None,
            },
            Stage::Passing { value, sent } => self.pass(pipeline, value, sent)?,
            Stage::BeforeData => {
                let value = self.data?;
                let is_object = self.tape().kind(value) == Some(Kind::Object);
                // Empty data is how a model says that it has none, and must not wipe the surface's.
                if !is_object || self.tape().kind(value + 1)? == Kind::Close {
                    self.stage = Stage::Done;
                    return None;
                }
                self.need(value + 1);
                self.open(
                    pipeline,
                    surface,
                    Operation::Data,
                    r#""path":"/","value":"#,
                    value,
                )
            }
            Stage::Done => return None,
        };
        Some(())
    }

    fn need(&mut self, token: Index) {
        self.needed = self.needed.max(self.tape().token(token).end as usize);
    }

    fn exists(&self, pipeline: &mut Pipeline, surface: Index) -> bool {
        let surface = pipeline.judge.surface(&self.tape().str(surface));
        surface.is_some_and(|surface| surface.exists())
    }

    fn create(&mut self, pipeline: &mut Pipeline, surface: Index) {
        if self.exists(pipeline, surface) {
            return;
        }
        let judge = &pipeline.judge;
        let ids = judge.reader.catalogs.ids(dialect(pipeline));
        let catalog = judge
            .options()
            .tool_catalog
            .as_deref()
            .or(ids.first().copied());
        let rest = format!(",\"catalogId\":{}}}}}\n", json!(catalog));
        self.begin_message(pipeline, surface, Operation::Create, 0);
        self.write(pipeline, &rest, self.tape().span(surface).end);
    }

    /// Starts a message, as far as its surface's id. It counts as starting at the byte `at`.
    fn begin_message(
        &mut self,
        pipeline: &mut Pipeline,
        surface: Index,
        operation: Operation,
        at: usize,
    ) {
        let message = dialect(pipeline).message(operation, r#"{"surfaceId":"#);
        let message = message.unwrap_or_default();
        self.write(pipeline, message.trim_end_matches('}'), at);
        self.note(pipeline, Source::Arguments, self.tape().span(surface).start);
        self.copy(pipeline, self.tape().span(surface));
    }

    fn open(
        &mut self,
        pipeline: &mut Pipeline,
        surface: Index,
        operation: Operation,
        members: &str,
        value: Index,
    ) -> Stage {
        let start = self.tape().span(value).start;
        self.begin_message(pipeline, surface, operation, start);
        self.write(pipeline, &format!(",{members}"), start);
        self.note(pipeline, Source::Arguments, start);
        Stage::Passing { value, sent: start }
    }

    /// If the value's syntax is broken, all that follows is passed on, so that the pipeline finds the fault.
    fn pass(&mut self, pipeline: &mut Pipeline, value: Index, sent: usize) -> Option<Stage> {
        if self.tape().next_key(value - 1).is_none() {
            self.copy(pipeline, sent..self.text.len());
            self.stage = Stage::Passing {
                value,
                sent: self.text.len(),
            };
            return None;
        }
        let end = self.tape().span(value).end;
        self.copy(pipeline, sent..end);
        self.needed = self.needed.max(end);
        self.write(pipeline, "}}\n", end);
        Some(if Some(value) == self.data {
            Stage::Done
        } else {
            Stage::BeforeData
        })
    }

    /// Says where the pipeline's next text comes from.
    fn note(&self, pipeline: &mut Pipeline, source: Source, at: usize) {
        pipeline.outlet.places.add(Run {
            read_at: self.read,
            written_at: self.start.after(&self.text[..at]),
            source,
            known_at: self.start.offset + self.needed as u64,
        });
    }

    fn copy(&mut self, pipeline: &mut Pipeline, range: Range<usize>) {
        let text = &self.text[range];
        self.read = self.read.after(text);
        pipeline.read_text(text);
    }

    fn write(&mut self, pipeline: &mut Pipeline, text: &str, at: usize) {
        self.note(pipeline, Source::Host, at);
        self.read = self.read.after(text.as_bytes());
        pipeline.read_text(text.as_bytes());
    }

    /// The arguments have ended. `is_cut` says that the provider has ended them, which is then the fault.
    pub fn end(mut self, pipeline: &mut Pipeline, is_cut: bool) {
        self.needed = self.text.len();
        let is_passing = matches!(self.stage, Stage::Passing { .. });
        match self.step {
            _ if pipeline.has_stopped() => {}
            Step::Error if is_passing => self.write(pipeline, "\n", self.text.len()),
            Step::Error => {
                let at = self.lexer.error().at;
                let words = words("The call's arguments are not valid JSON.", HOW);
                self.reject(pipeline, Code::InvalidJson, at..at + 1, words);
            }
            Step::Done => self.check_whole(pipeline),
            _ if is_passing || is_cut => {}
            _ => {
                let end = self.text.len();
                let words = words("The call's arguments end before their JSON does.", HOW);
                self.reject(pipeline, Code::Truncated, end..end, words);
            }
        }
        self.note(pipeline, Source::Text, self.text.len());
    }

    fn check_whole(&mut self, pipeline: &mut Pipeline) {
        if self.stage == Stage::BeforeComponents {
            let is_named = self
                .surface
                .is_some_and(|it| self.tape().kind(it) == Some(Kind::String));
            let lacked = if is_named {
                r#""components""#
            } else {
                r#"string "surfaceId""#
            };
            let words = words(format!("The call has no {lacked}."), HOW);
            return self.reject(pipeline, Code::MissingProperty, self.tape().span(0), words);
        }
        let tape = self.tape();
        let known = [self.surface, self.components, self.data];
        let is_lost = |key: &Index| {
            let is_its_own = KEYS.contains(&&*tape.str(*key));
            !known.contains(&Some(key + 1))
                && (is_its_own || tape.token(key + 1).kind.is_container())
        };
        if let Some(key) = tape.keys(0).find(is_lost) {
            let name = tape.str(key);
            let (code, message) = match KEYS.contains(&&*name) {
                true => (Code::DuplicateKey, "The call has {} twice."),
                false => (
                    Code::UnknownProperty,
                    "The call has {}, which the tool does not take.",
                ),
            };
            let words = words(message.replace("{}", &quote(&*name)), HOW);
            self.drop_member(pipeline, code, key, words);
        }
        let is_wrong = |data: &Index| !matches!(tape.token(*data).kind, Kind::Object | Kind::Null);
        if let Some(data) = self.data.filter(is_wrong) {
            self.wrong_data(pipeline, data);
        }
    }

    fn wrong_data(&mut self, pipeline: &mut Pipeline, data: Index) {
        let kind = self.tape().token(data).kind;
        let message = format!(
            r#"The call: "data" must be an object, not {}."#,
            kind.noun()
        );
        let words = words(message, HOW);
        let may_unquote = kind == Kind::String && pipeline.judge.options().repair;
        let unquoted = may_unquote.then(|| self.tape().str(data).into_owned());
        let is_object = |text: &String| {
            let document = Document::parse(text.clone().into(), usize::MAX);
            document.is_some_and(|it| it.tape().keys(0).next().is_some())
        };
        let (Some(unquoted), Some(surface)) = (unquoted.filter(is_object), self.surface) else {
            return self.drop_member(pipeline, Code::WrongType, data, words);
        };
        let span = self.tape().span(data);
        let mut fault = self.fault(Code::WrongType, span.clone(), words);
        fault.mark_repaired();
        pipeline.outlet.publish_placed(fault);
        self.begin_message(pipeline, surface, Operation::Data, span.start);
        let value = unquoted.replace(['\n', '\r'], " ");
        self.write(
            pipeline,
            &format!(",\"path\":\"/\",\"value\":{value}}}}}\n"),
            span.start,
        );
    }

    fn fault(&self, code: Code, range: Range<usize>, words: Words) -> Fault {
        let start = self.start.after(&self.text[..range.start]);
        let surface = self
            .surface
            .filter(|&it| self.tape().kind(it) == Some(Kind::String));
        Fault {
            end: self.start.offset + range.end as u64,
            known_at: self.start.offset + self.text.len() as u64,
            surface: surface.map(|it| self.tape().str(it).into_owned()),
            ..Fault::at(start, code, Severity::Error, words)
        }
    }

    /// Reports that what is left of the call is lost.
    fn reject(&self, pipeline: &mut Pipeline, code: Code, range: Range<usize>, words: Words) {
        let fault = self.fault(code, range, words);
        Self::lose(pipeline, fault, Remedy::Rejected);
        pipeline.outlet.conclude(Fate::Rejected);
    }

    /// Reports that the member with this key or value is lost.
    fn drop_member(&self, pipeline: &mut Pipeline, code: Code, token: Index, words: Words) {
        let tape = self.tape();
        let fault = Fault {
            pointer: Site::of(tape, token).pointer(),
            ..self.fault(code, tape.span(token), words)
        };
        Self::lose(pipeline, fault, Remedy::Dropped);
    }

    fn lose(pipeline: &mut Pipeline, mut fault: Fault, remedy: Remedy) {
        fault.remedy = Some(pipeline.judge.options().remedy(remedy, true));
        pipeline.judge.conversation().has_unreadable = true;
        pipeline.outlet.owe(&fault, Owed::Message { kind: None });
        pipeline.outlet.publish_placed(fault);
    }
}

/// The host writes v0.9, unless the stream is in a later dialect.
fn dialect(pipeline: &Pipeline) -> Dialect {
    let dialect = pipeline.judge.dialect();
    if dialect.names_root() {
        Dialect::V0_9
    } else {
        dialect
    }
}
