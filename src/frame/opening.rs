//! Looking a few bytes ahead, to tell the start of a message or a marker from prose.

use super::Subject;
use crate::{
    dialect::{KINDS, WRAPPER_KEYS},
    json::is_space,
};

/// How far to look. Nothing is held back for longer than this.
const REACH: usize = 256;

/// Why a pattern does not match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Miss {
    No,
    /// More bytes could still make it match.
    NotYet,
}

/// A cursor over the bytes ahead. Each pattern gives the cursor that follows its match.
#[derive(Debug, Clone, Copy)]
pub struct Ahead<'a> {
    text: &'a [u8],
    pub at: usize,
    /// What running out of text means.
    short: Miss,
}

pub type Match<'a> = Result<Ahead<'a>, Miss>;

/// The first pattern that matches, unless an earlier one still might.
pub fn or<'a>(first: Match<'a>, second: impl FnOnce() -> Match<'a>) -> Match<'a> {
    if first.is_err_and(|miss| miss == Miss::No) { second() } else { first }
}

impl<'a> Ahead<'a> {
    pub fn new(text: &'a [u8], ended: bool) -> Self {
        let short = if ended || text.len() >= REACH { Miss::No } else { Miss::NotYet };
        Self { text: &text[..text.len().min(REACH)], at: 0, short }
    }

    fn byte(mut self, test: impl Fn(u8) -> bool) -> Match<'a> {
        let byte = *self.text.get(self.at).ok_or(self.short)?;
        self.at += 1;
        if test(byte) { Ok(self) } else { Err(Miss::No) }
    }

    fn many(mut self, test: impl Fn(u8) -> bool) -> Self {
        self.at += self.text[self.at..].iter().take_while(|&&byte| test(byte)).count();
        self
    }

    fn spaces(self) -> Self {
        self.many(is_space)
    }

    pub fn literal(self, word: &[u8]) -> Match<'a> {
        word.iter().try_fold(self, |ahead, &expected| ahead.byte(|byte| byte == expected))
    }

    pub fn any_case(self, word: &[u8]) -> Match<'a> {
        word.iter().try_fold(self, |ahead, expected| ahead.byte(|byte| byte.eq_ignore_ascii_case(expected)))
    }

    /// `{` and one of these keys.
    fn object_with(self, keys: impl IntoIterator<Item = &'static str>) -> Match<'a> {
        self.literal(b"{")?.key(keys)
    }

    fn key(self, keys: impl IntoIterator<Item = &'static str>) -> Match<'a> {
        let key = self.spaces().literal(b"\"")?;
        let mut matches = keys.into_iter().map(|name| key.literal(name.as_bytes())?.literal(b"\""));
        matches.find(|found| !matches!(found, Err(Miss::No))).unwrap_or(Err(Miss::No))
    }

    /// What starts a message wherever it stands.
    pub fn message(self, subject: Subject) -> Match<'a> {
        match subject {
            Subject::A2ui => self.object_with(["version"].into_iter().chain(KINDS.iter().map(|kind| kind.name))),
            Subject::Json => self.literal(b"{")?.spaces().literal(b"\""),
        }
    }

    /// A start that data is unlikely to have: a message's kind, perhaps after its version.
    pub fn envelope(self) -> Match<'a> {
        let kinds = || KINDS.iter().map(|kind| kind.name);
        or(self.object_with(kinds()), || {
            self.object_with(["version"])?.many(|byte| !b",{}".contains(&byte)).literal(b",")?.key(kinds())
        })
    }

    /// A comma, a key and its colon.
    pub fn member(self) -> Match<'a> {
        self.literal(b",")?.spaces().literal(b"\"")?.many(|byte| byte != b'"').literal(b"\"")?.spaces().literal(b":")
    }

    pub fn wrapper(self) -> Match<'a> {
        self.object_with(WRAPPER_KEYS)?.spaces().literal(b":")?.spaces().literal(b"[")
    }

    /// A `[` that begins JSON.
    pub fn array(self, subject: Subject, line_start: bool) -> Match<'a> {
        let inside = self.literal(b"[")?.spaces();
        match (line_start, subject) {
            (false, _) => inside.message(subject),
            (true, Subject::A2ui) => or(inside.byte(|byte| matches!(byte, b'{' | b']')), || {
                inside.literal(b"/")?.byte(|byte| matches!(byte, b'/' | b'*'))
            }),
            (true, Subject::Json) => [&b"true"[..], b"false", b"null"].into_iter().fold(
                inside.byte(|byte| matches!(byte, b'{' | b'[' | b']' | b'"' | b'-' | b'0'..=b'9')),
                |found, word| or(found, || inside.literal(word)),
            ),
        }
    }

    /// `<a2ui-json>`, with any attributes, or its closing tag.
    pub fn tag(self) -> Match<'a> {
        let name = or(self.literal(b"</"), || self.literal(b"<"))?.any_case(b"a2ui-json")?;
        or(name.literal(b">"), || name.byte(is_space)?.many(|byte| !matches!(byte, b'>' | b'{')).literal(b">"))
    }

    /// How the vendors' streams begin: server-sent events, Ollama's lines, or Gemini's list.
    pub fn event_stream(self) -> Match<'a> {
        let rest_of_line = |ahead: Self| ahead.many(|byte| byte != b'\n').literal(b"\n").map(Self::spaces);
        let mut ahead = self;
        loop {
            match or(ahead.literal(b":"), || or(ahead.literal(b"event:"), || ahead.literal(b"id:")))
                .and_then(rest_of_line)
            {
                Err(Miss::No) => break,
                next => ahead = next?,
            }
        }
        let keys = [
            "id",
            "type",
            "candidates",
            "choices",
            "object",
            "created",
            "model",
            "error",
            "response",
            "promptFeedback",
        ];
        let ollama = || self.object_with(["model"])?.many(|byte| byte != b',').literal(b",")?.key(["created_at"]);
        let gemini = || {
            self.literal(b"[")?
                .spaces()
                .object_with(["candidates"])?
                .literal(b":")?
                .spaces()
                .literal(b"[")?
                .spaces()
                .object_with(["content"])
        };
        or(ahead.literal(b"data:").and_then(|data| data.spaces().object_with(keys)), || or(ollama(), gemini))
    }

    /// Three backticks or more.
    pub fn fence(self) -> Match<'a> {
        let end = self.literal(b"```")?.many(|byte| byte == b'`');
        if end.at == end.text.len() && end.short == Miss::NotYet { Err(Miss::NotYet) } else { Ok(end) }
    }

    /// A fence and its label, if JSON follows.
    pub fn json_fence(self, subject: Subject) -> Match<'a> {
        let label = self.fence()?.many(|byte| byte.is_ascii_alphanumeric() || b" \t-_+/".contains(&byte));
        let content = label.spaces();
        or(content.literal(b"{"), || content.array(subject, true))?;
        Ok(content)
    }
}
