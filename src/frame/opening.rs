//! Looking a few bytes ahead, to tell the start of a message or a marker from prose.

use super::Subject;
use crate::{
    dialect::{KINDS, MessageKind, WRAPPER_KEYS},
    json::is_space,
};

/// How far to look. Nothing is held back for longer than this.
const REACH: usize = 256;

/// What models write around a key, if anything.
const QUOTES: [&str; 6] = ["\"", "'", "\u{201c}", "\u{201d}", "\u{2018}", "\u{2019}"];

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
pub fn or<T>(first: Result<T, Miss>, second: impl FnOnce() -> Result<T, Miss>) -> Result<T, Miss> {
    if matches!(first, Err(Miss::No)) {
        second()
    } else {
        first
    }
}

/// Whether a pattern matches, once that is certain.
pub fn holds(found: Match<'_>) -> Result<bool, Miss> {
    match found {
        Err(Miss::NotYet) => Err(Miss::NotYet),
        found => Ok(found.is_ok()),
    }
}

impl<'a> Ahead<'a> {
    pub fn new(text: &'a [u8], ended: bool) -> Self {
        let short = if ended || text.len() >= REACH {
            Miss::No
        } else {
            Miss::NotYet
        };
        Self {
            text: &text[..text.len().min(REACH)],
            at: 0,
            short,
        }
    }

    fn byte(mut self, test: impl Fn(u8) -> bool) -> Match<'a> {
        let byte = *self.text.get(self.at).ok_or(self.short)?;
        self.at += 1;
        if test(byte) { Ok(self) } else { Err(Miss::No) }
    }

    fn many(mut self, test: impl Fn(u8) -> bool) -> Self {
        self.at += self.text[self.at..]
            .iter()
            .take_while(|&&byte| test(byte))
            .count();
        self
    }

    pub fn spaces(self) -> Self {
        self.many(is_space)
    }

    pub fn literal(self, word: &[u8]) -> Match<'a> {
        word.iter()
            .try_fold(self, |ahead, &expected| ahead.byte(|byte| byte == expected))
    }

    pub fn any_case(self, word: &[u8]) -> Match<'a> {
        word.iter().try_fold(self, |ahead, expected| {
            ahead.byte(|byte| byte.eq_ignore_ascii_case(expected))
        })
    }

    pub fn one_of(self, words: impl IntoIterator<Item = &'static str>) -> Match<'a> {
        let mut matches = words.into_iter().map(|word| self.literal(word.as_bytes()));
        matches
            .find(|found| !matches!(found, Err(Miss::No)))
            .unwrap_or(Err(Miss::No))
    }

    pub fn optional(self, pattern: impl FnOnce(Self) -> Match<'a>) -> Match<'a> {
        or(pattern(self), || Ok(self))
    }

    /// A pattern, as often as it matches.
    fn repeated(mut self, pattern: impl Fn(Self) -> Match<'a>) -> Match<'a> {
        loop {
            match pattern(self) {
                Err(Miss::No) => return Ok(self),
                next => self = next?,
            }
        }
    }

    /// Letters, digits and underscores, as far as they have come.
    pub fn word(self) -> Match<'a> {
        let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        Ok(self.byte(is_letter)?.many(is_letter))
    }

    /// A JSON string.
    fn string(self) -> Match<'a> {
        let plain = |ahead: Self| ahead.many(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
        let escape = |ahead: Self| ahead.literal(b"\\")?.byte(|_| true).map(plain);
        plain(self.literal(b"\"")?).repeated(escape)?.literal(b"\"")
    }

    /// White space, also as a string of JSON writes it.
    fn blank(self) -> Match<'a> {
        let escaped = |ahead: Self| {
            ahead
                .literal(b"\\")?
                .many(|byte| byte == b'\\')
                .one_of(["n", "r", "t"])
        };
        self.spaces()
            .repeated(|ahead| escaped(ahead).map(Self::spaces))
    }

    /// Any quote, escaped or not.
    fn quote(self) -> Match<'a> {
        self.many(|byte| byte == b'\\').one_of(QUOTES)
    }

    /// A key in any quotes or none, and its colon. Gives the key's name too.
    fn loose_key(self) -> Result<(&'a [u8], Self), Miss> {
        let start = self.blank()?.optional(Self::quote)?;
        let end = start.word()?;
        Ok((
            &self.text[start.at..end.at],
            end.optional(Self::quote)?.blank()?.literal(b":")?,
        ))
    }

    /// `{` and any such key.
    fn first_key(self) -> Result<(&'a [u8], Self), Miss> {
        self.blank()?.literal(b"{")?.loose_key()
    }

    /// `{` and one of these keys.
    fn object_with(self, keys: impl IntoIterator<Item = &'static str>) -> Match<'a> {
        self.literal(b"{")?.key(keys)
    }

    fn key(self, keys: impl IntoIterator<Item = &'static str>) -> Match<'a> {
        let key = self.spaces().literal(b"\"")?;
        let mut matches = keys
            .into_iter()
            .map(|name| key.literal(name.as_bytes())?.literal(b"\""));
        matches
            .find(|found| !matches!(found, Err(Miss::No)))
            .unwrap_or(Err(Miss::No))
    }

    /// What starts a message wherever it stands.
    pub fn message(self, subject: Subject) -> Match<'a> {
        match subject {
            Subject::A2ui => self.object_with(
                ["version"]
                    .into_iter()
                    .chain(KINDS.iter().map(|kind| kind.name)),
            ),
            Subject::Json => self.literal(b"{")?.spaces().literal(b"\""),
        }
    }

    /// A start that data is unlikely to have: a message's kind, perhaps after its version.
    pub fn envelope(self) -> Match<'a> {
        let kinds = || KINDS.iter().map(|kind| kind.name);
        or(self.object_with(kinds()), || {
            self.object_with(["version"])?
                .many(|byte| !b",{}".contains(&byte))
                .literal(b",")?
                .key(kinds())
        })
    }

    /// A comma, a key and its colon.
    pub fn member(self) -> Match<'a> {
        self.literal(b",")?
            .spaces()
            .literal(b"\"")?
            .many(|byte| byte != b'"')
            .literal(b"\"")?
            .spaces()
            .literal(b":")
    }

    /// The start of a message, with any quotes or none, and escaped or not.
    pub fn lookalike(self) -> Match<'a> {
        let (name, value) = self.literal(b"{")?.loose_key()?;
        if name != b"version" {
            MessageKind::named(name).ok_or(Miss::No)?;
            return Ok(value.first_key()?.1);
        }
        let second = value.many(|byte| !b",{}".contains(&byte)).literal(b",")?;
        let kind = second
            .blank()?
            .optional(Self::quote)?
            .one_of(KINDS.iter().map(|kind| kind.name));
        or(kind, || match second.loose_key()?.1.first_key()? {
            (b"surfaceId", end) => Ok(end),
            _ => Err(Miss::No),
        })
    }

    /// A message that is not JSON, perhaps at the start of a list or a string. Gives the offset of its brace too.
    pub fn misquoted(self) -> Result<(usize, Self), Miss> {
        let mut brace = self;
        for mark in [b"[", b"\"", b"["] {
            brace = brace.optional(|ahead| ahead.literal(mark)?.blank())?;
        }
        if holds(brace.message(Subject::A2ui))? {
            return Err(Miss::No);
        }
        Ok((brace.at, brace.lookalike()?))
    }

    /// A kind in quotes and the start of its body, which is a message whose own start was not recognised.
    pub fn headless(self) -> Match<'a> {
        self.one_of(QUOTES)?
            .one_of(KINDS.iter().map(|kind| kind.name))?;
        let (name, value) = self.loose_key()?;
        MessageKind::named(name).ok_or(Miss::No)?;
        Ok(value.first_key()?.1)
    }

    /// What follows the last brace of a message that closed too soon: more members.
    pub fn more_members(self) -> Match<'a> {
        let next = self.many(|byte| b"} \t\r".contains(&byte));
        or(
            next.literal(b",")
                .and_then(|comma| comma.spaces().literal(b"\"")),
            || next.literal(b"\"value\""),
        )
    }

    /// An object that has a list or a string of messages, after any members that are strings.
    pub fn wrapper(self) -> Match<'a> {
        let key = |ahead: Self| {
            ahead
                .spaces()
                .string()?
                .spaces()
                .literal(b":")
                .map(Self::spaces)
        };
        let mut member = self.literal(b"{")?;
        loop {
            let value = key(member)?;
            let named = || member.key(WRAPPER_KEYS).and_then(|_| value.literal(b"["));
            match or(named(), || {
                or(value.list_of_messages(), || value.string_of_messages())
            }) {
                Err(Miss::No) => member = value.string()?.spaces().literal(b",")?,
                found => return found,
            }
        }
    }

    /// An item that is one word, such as `null`. The comma or bracket that must follow it is not passed.
    pub fn bare_item(self) -> Match<'a> {
        let end = self.word()?;
        end.spaces().one_of([",", "]"])?;
        Ok(end)
    }

    /// A `[`, and any comments and bare items before its first message.
    fn list_start(self) -> Match<'a> {
        let line = |ahead: Self| {
            ahead
                .one_of(["//", "#"])?
                .many(|byte| byte != b'\n')
                .literal(b"\n")
        };
        let block = |ahead: Self| {
            ahead
                .literal(b"/*")?
                .many(|byte| byte != b'*')
                .literal(b"*/")
        };
        let item = |ahead: Self| ahead.bare_item()?.spaces().literal(b",");
        let intruder =
            |ahead: Self| or(line(ahead), || or(block(ahead), || item(ahead))).map(Self::spaces);
        self.literal(b"[")?.spaces().repeated(intruder)
    }

    /// A list that data is unlikely to be, since its first item is a message in some form.
    pub fn list_of_messages(self) -> Match<'a> {
        let first = self.list_start()?.optional(|ahead| ahead.literal(b"\""))?;
        or(first.envelope(), || first.lookalike())
    }

    pub fn empty_list(self) -> Match<'a> {
        self.literal(b"[")?.spaces().literal(b"]")
    }

    /// A string that starts with a message or a list of them, perhaps in a fence, a tag or a wrapper.
    pub fn string_of_messages(self) -> Match<'a> {
        let fence = |ahead: Self| ahead.fence()?.optional(Self::word);
        let wrapper = |ahead: Self| ahead.first_key()?.1.blank()?.literal(b"[");
        let mut inside = self.literal(b"\"")?.blank()?;
        inside = inside
            .optional(Self::opening_tag)?
            .blank()?
            .optional(fence)?
            .blank()?;
        inside
            .optional(|ahead| or(ahead.literal(b"["), || wrapper(ahead)))?
            .blank()?
            .lookalike()
    }

    /// A `[` that begins JSON.
    pub fn array(self, subject: Subject, line_start: bool) -> Match<'a> {
        let inside = self.literal(b"[")?.spaces();
        match (line_start, subject) {
            (false, Subject::A2ui) => self.list_start()?.message(subject),
            (false, Subject::Json) => inside.message(subject),
            (true, Subject::A2ui) => or(inside.one_of(["{", "]", "//", "/*"]), || {
                self.list_start()?.message(subject)
            }),
            (true, Subject::Json) => [&b"true"[..], b"false", b"null"].into_iter().fold(
                inside.byte(|byte| matches!(byte, b'{' | b'[' | b']' | b'"' | b'-' | b'0'..=b'9')),
                |found, word| or(found, || inside.literal(word)),
            ),
        }
    }

    /// `<a2ui-json>` or `<a2ui>`, with any attributes.
    pub fn opening_tag(self) -> Match<'a> {
        self.literal(b"<")?.rest_of_tag()
    }

    pub fn closing_tag(self) -> Match<'a> {
        self.literal(b"</")?.rest_of_tag()
    }

    fn rest_of_tag(self) -> Match<'a> {
        let name = self
            .any_case(b"a2ui")?
            .optional(|ahead| ahead.any_case(b"-json"))?;
        or(name.literal(b">"), || {
            name.byte(is_space)?
                .many(|byte| !matches!(byte, b'>' | b'{'))
                .literal(b">")
        })
    }

    /// What shows that a tag opens a block: JSON, a fence, or a statement in the Express format.
    pub fn block_content(self) -> Match<'a> {
        let content = self.spaces();
        let statement = || {
            let name = content.optional(|ahead| ahead.literal(b"$/"))?.word()?;
            or(name.literal(b"("), || {
                name.many(|byte| byte == b' ').literal(b"=")
            })
        };
        or(content.one_of(["{", "```"]), || {
            or(content.array(Subject::A2ui, true), statement)
        })
    }

    /// What shows that a sentence goes on after a tag: punctuation, or a word in lower case.
    pub fn sentence(self) -> Match<'a> {
        let next = self.many(|byte| byte == b' ');
        let is_word = |byte: u8| next.at > self.at && byte.is_ascii_lowercase();
        or(
            next.byte(|byte| is_word(byte) || b".,;:!?()/*`'\"".contains(&byte)),
            || next.literal("…".as_bytes()),
        )
    }

    /// How the vendors' streams begin: server-sent events, Ollama's lines, or Gemini's list.
    pub fn event_stream(self) -> Match<'a> {
        let rest_of_line = |ahead: Self| {
            ahead
                .many(|byte| byte != b'\n')
                .literal(b"\n")
                .map(Self::spaces)
        };
        let ahead =
            self.repeated(|ahead| ahead.one_of([":", "event:", "id:"]).and_then(rest_of_line))?;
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
        let ollama = || {
            self.object_with(["model"])?
                .many(|byte| byte != b',')
                .literal(b",")?
                .key(["created_at"])
        };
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
        or(
            ahead
                .literal(b"data:")
                .and_then(|data| data.spaces().object_with(keys)),
            || or(ollama(), gemini),
        )
    }

    /// Three backticks or more.
    pub fn fence(self) -> Match<'a> {
        let end = self.literal(b"```")?.many(|byte| byte == b'`');
        if end.at == end.text.len() && end.short == Miss::NotYet {
            Err(Miss::NotYet)
        } else {
            Ok(end)
        }
    }

    /// A fence and its label, if JSON follows.
    pub fn json_fence(self, subject: Subject) -> Match<'a> {
        let label = self
            .fence()?
            .many(|byte| byte.is_ascii_alphanumeric() || b" \t-_+/".contains(&byte));
        let content = label.spaces();
        or(content.literal(b"{"), || content.array(subject, true))?;
        Ok(content)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(text: &str) -> Ahead<'_> {
        Ahead::new(text.as_bytes(), true)
    }

    #[test]
    fn a_message_is_known_in_any_quotes() {
        for text in [
            "[{'version': 'v0.9', 'createSurface': {'surfaceId': 's'",
            "{“deleteSurface”:{“surfaceId”:",
            "{ version: \"v0.9\", updateComponent: { surfaceId: ",
            r#""[\n  {\"version\":\"v0.9\",\"createSurface\":{\"surfaceId\":"#,
            r#"["{\\\"beginRendering\\\":{\\\"root\\\":"#,
        ] {
            assert!(whole(text).misquoted().is_ok(), "{text}");
        }
    }

    #[test]
    fn code_in_prose_is_no_message() {
        for text in [
            "{version: 2, name: {a: 1}}",
            "{createSurface: {...}}",
            "{'error': {'surfaceId': 's'}}",
        ] {
            assert_eq!(whole(text).misquoted().err(), Some(Miss::No), "{text}");
        }
    }

    #[test]
    fn every_start_of_a_match_waits() {
        let text = r#"{"say":"a \"b\"", "ui": "```json\n[{\"deleteSurface\":{\"surfaceId\":"#;
        assert!(whole(text).wrapper().is_ok());
        for length in 0..text.len() {
            assert_eq!(
                Ahead::new(&text.as_bytes()[..length], false)
                    .wrapper()
                    .err(),
                Some(Miss::NotYet),
                "{length}"
            );
        }
    }

    #[test]
    fn a_list_of_releases_is_no_list_of_messages() {
        assert!(
            whole(r#"[{"version":"2.1","notes":{"a":1}}]"#)
                .list_of_messages()
                .is_err()
        );
        assert!(
            whole("[null, /* a */ {\"deleteSurface\":")
                .list_of_messages()
                .is_ok()
        );
    }
}
