//! Likeness in the bytes ahead, which may be prose, broken JSON or JSON in a string.

use super::{WRAPPER_KEYS, is_near_kind, kind_names, names_messages, names_ui};
use crate::{
    dialect::MessageKind,
    frame::{
        Subject,
        ahead::{Ahead, Match, Miss, holds, or},
    },
};

/// What models write around a key, if anything.
const QUOTES: [&str; 6] = ["\"", "'", "\u{201c}", "\u{201d}", "\u{2018}", "\u{2019}"];

/// What models give as the `type` when they make up a format for UI.
const WIDGETS: [&str; 7] = [
    "card",
    "button",
    "text",
    "column",
    "row",
    "form",
    "container",
];

impl<'a> Ahead<'a> {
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
            end.since(start),
            end.optional(Self::quote)?.blank()?.literal(b":")?,
        ))
    }

    /// `{` and any such key.
    fn first_key(self) -> Result<(&'a [u8], Self), Miss> {
        self.blank()?.literal(b"{")?.loose_key()
    }

    /// `{` and one of these keys.
    pub fn object_with(self, keys: impl IntoIterator<Item = &'static str>) -> Match<'a> {
        self.literal(b"{")?.key(keys)
    }

    pub fn key(self, keys: impl IntoIterator<Item = &'static str>) -> Match<'a> {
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
            Subject::A2ui => self.object_with(["version"].into_iter().chain(kind_names())),
            Subject::Json => self.literal(b"{")?.spaces().literal(b"\""),
        }
    }

    /// A start that data is unlikely to have: a message's kind, perhaps after its version.
    pub fn envelope(self) -> Match<'a> {
        or(self.object_with(kind_names()), || {
            self.object_with(["version"])?
                .many(|byte| !b",{}".contains(&byte))
                .literal(b",")?
                .key(kind_names())
        })
    }

    /// What starts a message in mid-line, where a `version` alone may be any other JSON's.
    fn message_in_prose(self) -> Match<'a> {
        let versioned = || {
            let value = self.object_with(["version"])?.spaces().literal(b":")?;
            or(value.own_version(), || {
                or(self.envelope(), || self.lookalike())
            })
        };
        or(self.object_with(kind_names()), || {
            or(versioned(), || self.misshapen())
        })
    }

    /// A version that other formats seldom have, as they do "1.0".
    fn own_version(self) -> Match<'a> {
        self.spaces().one_of(["\"v0.8", "\"v0.9", "\"v1.0\""])
    }

    /// A message whose kind is mistyped or written as a value, or a body with no envelope.
    fn misshapen(self) -> Match<'a> {
        let key = self.literal(b"{")?.spaces();
        key.literal(b"\"")?;
        let (name, value) = key.loose_key()?;
        let value = value.spaces();
        let second_key =
            |names: [&'static str; 1]| value.string()?.spaces().literal(b",")?.key(names);
        if name == b"surfaceId" {
            return second_key(["components"]);
        }
        let mistyped = || {
            let end = value.object_with(["surfaceId"])?;
            if is_near_kind(&String::from_utf8_lossy(name)) {
                Ok(end)
            } else {
                Err(Miss::No)
            }
        };
        or(
            value
                .key(kind_names())
                .and_then(|_| second_key(["surfaceId"])),
            mistyped,
        )
    }

    /// A component with no message around it.
    pub fn bare_component(self) -> Match<'a> {
        let id = self.object_with(["id"])?.spaces().literal(b":")?.spaces();
        id.string()?.spaces().literal(b",")?.key(["component"])
    }

    /// A brace that starts a template's placeholder or a formula, as in `{name}`, `{{ name }}` or `{% if`.
    fn placeholder(self) -> Match<'a> {
        let inside = self
            .literal(b"{")?
            .optional(|ahead| ahead.literal(b"{"))?
            .spaces_in_line();
        or(inside.literal(b"%"), || {
            let name = inside.many(|byte| byte == b'\\').word()?;
            name.many(|byte| !b"}:\"'\n".contains(&byte)).literal(b"}")
        })
    }

    /// A `{` that begins JSON.
    pub fn object(self, subject: Subject, line_start: bool) -> Match<'a> {
        match (line_start, subject) {
            (true, Subject::A2ui) if holds(self.placeholder())? => Err(Miss::No),
            (true, _) => self.literal(b"{"),
            (false, Subject::A2ui) => or(self.message_in_prose(), || self.wrapper()),
            (false, Subject::Json) => self.message(subject),
        }
    }

    /// A key and the start of its value that show JSON to be meant as UI.
    pub fn sign_of_ui(self) -> Match<'a> {
        let (name, value) = self.loose_key()?;
        match &*String::from_utf8_lossy(name) {
            "version" => value.own_version(),
            name if names_ui(name) => Ok(value),
            name if names_messages(name) => value.spaces().optional(Self::quote)?.empty_list(),
            "type" => {
                let start = value.spaces().quote()?;
                let word = start.word()?;
                let end = word.quote()?;
                let is_widget =
                    |name: &&str| name.as_bytes().eq_ignore_ascii_case(word.since(start));
                if WIDGETS.iter().any(is_widget) {
                    Ok(end)
                } else {
                    Err(Miss::No)
                }
            }
            _ => Err(Miss::No),
        }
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
        let kind = second.blank()?.optional(Self::quote)?.one_of(kind_names());
        or(kind, || match second.loose_key()?.1.first_key()? {
            (b"surfaceId", end) => Ok(end),
            _ => Err(Miss::No),
        })
    }

    /// A message that is not JSON, perhaps at the start of a list or a string. Gives the offset of its brace.
    pub fn misquoted(self) -> Result<usize, Miss> {
        let mut brace = self;
        for mark in [b"[", b"\"", b"["] {
            brace = brace.optional(|ahead| ahead.literal(mark)?.blank())?;
        }
        if holds(brace.message_in_prose())? {
            return Err(Miss::No);
        }
        brace.lookalike()?;
        Ok(brace.at)
    }

    /// A kind in quotes and the start of its body, which is a message whose own start was not recognised.
    pub fn headless(self) -> Match<'a> {
        self.one_of(QUOTES)?.one_of(kind_names())?;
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

    /// The same after a message that is not JSON, whose keys may have any quotes.
    pub fn more_loose_members(self) -> Match<'a> {
        let next = self.many(|byte| b"} \t\r".contains(&byte));
        let key = or(next.literal(b",").map(Self::spaces), || Ok(next))?;
        key.one_of(QUOTES)?;
        Ok(key.loose_key()?.1)
    }

    /// The closer of a wrapper's list, members that are scalars, and a brace that nothing more is closed after.
    pub fn wrapper_end(self) -> Match<'a> {
        let scalar = |ahead: Self| {
            let value = ahead.spaces().member()?.spaces();
            or(value.string(), || value.word())
        };
        let members = scalar(self.literal(b"]")?)?.repeated(scalar)?;
        let end = members.spaces().literal(b"}")?;
        if holds(end.spaces().one_of(["}", "]", ","]))? {
            return Err(Miss::No);
        }
        Ok(end)
    }

    /// A string that holds messages, with their quotes escaped. At the start of a line, prose may come first in it.
    pub fn messages_as_string(self, line_start: bool) -> Match<'a> {
        let start = self.past_comments();
        if !line_start {
            start.string_of_messages()?;
        }
        let mut inside = start.literal(b"\"")?;
        let mut message_end = None;
        while message_end.is_none_or(|end| inside.at < end) {
            if message_end.is_none() {
                message_end = match inside.lookalike() {
                    Err(Miss::No) => None,
                    end => Some(end?.at),
                };
            }
            inside = match inside.next()? {
                (b'"' | b'\n', _) => return Err(Miss::No),
                (b'\\', escaped) => escaped.next()?.1,
                (_, after) => after,
            };
        }
        Ok(inside)
    }

    /// An object that has a list or a string of messages, after any members that are strings.
    fn wrapper(self) -> Match<'a> {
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
            let named = || {
                let own = member
                    .key(["a2ui", "a2ui_operations"])
                    .and_then(|_| value.literal(b"["));
                or(own, || {
                    member.key(WRAPPER_KEYS).and_then(|_| value.empty_list())
                })
            };
            match or(named(), || {
                let listed = || value.list_start()?.message_in_prose();
                or(value.list_of_messages(), || {
                    or(listed(), || value.string_of_messages())
                })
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

    /// A list that starts with a turn of a chat, which is what `messages` holds elsewhere.
    fn chat(self) -> Match<'a> {
        self.literal(b"[")?.spaces().object_with(["role"])
    }

    /// The start of a list that makes a wrapper of the object which has it under this key.
    pub fn list_under(self, key: &str) -> Match<'a> {
        if WRAPPER_KEYS.contains(&key) && !holds(self.chat())? {
            return self.literal(b"[");
        }
        match self.list_of_messages() {
            Err(Miss::No) if names_messages(key) => self.empty_list(),
            found => found,
        }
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
            (false, Subject::A2ui) => {
                let first = self.list_start()?;
                or(first.message_in_prose(), || {
                    first
                        .object_with(["id"])?
                        .spaces()
                        .literal(b":")?
                        .key(["root"])?;
                    first.bare_component()
                })
            }
            (false, Subject::Json) => inside.message(subject),
            // This is how Markdown writes a comment.
            (true, Subject::A2ui) if holds(self.literal(b"[//]"))? => Err(Miss::No),
            (true, Subject::A2ui) => or(inside.one_of(["{", "]", "//", "/*"]), || {
                self.list_start()?.message(subject)
            }),
            (true, Subject::Json) => [&b"true"[..], b"false", b"null"].into_iter().fold(
                inside.byte(|byte| matches!(byte, b'{' | b'[' | b']' | b'"' | b'-' | b'0'..=b'9')),
                |found, word| or(found, || inside.literal(word)),
            ),
        }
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
