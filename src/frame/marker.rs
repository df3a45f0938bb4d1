//! Patterns for what stands around messages: tags, fences, inline code and vendors' events.

use super::{
    Subject,
    ahead::{Ahead, Match, Miss, holds, or},
    likeness,
    quoted::Quoting,
};
use crate::json::is_space;

/// The most bytes between two tags that one sentence names.
const LONGEST_MENTION: usize = 40;

impl<'a> Ahead<'a> {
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
            .optional(|ahead| ahead.one_of(["-", "_"])?.any_case(b"json"))?;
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

    /// A few words, a closing tag and more of the line: the rest of a sentence that names both tags.
    pub fn rest_of_mention(self) -> Match<'a> {
        let words = self
            .optional(|ahead| ahead.one_of(["[...]", "[…]"]))?
            .many(|byte| !b"<{[(=\"".contains(&byte));
        let after = words.closing_tag()?;
        let between = words.since(self);
        if between.len() > LONGEST_MENTION || between.ends_with(b"\n") {
            return Err(Miss::No);
        }
        after.spaces_in_line().byte(|byte| byte != b'\n')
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
        self.literal(b"```")?.repeated(|ahead| ahead.literal(b"`"))
    }

    /// A fence and its label, if JSON follows. With `repair`, messages in strings count.
    pub fn json_fence(self, subject: Subject, repair: bool) -> Match<'a> {
        let label = self
            .fence()?
            .many(|byte| byte.is_ascii_alphanumeric() || b" \t-_+/".contains(&byte));
        let content = label.spaces();
        let json = or(content.literal(b"{"), || content.array(subject, true));
        match json {
            Err(Miss::No) if repair && subject == Subject::A2ui => {
                or(content.list_of_messages(), || {
                    content.messages_as_string(false)
                })?
            }
            json => json?,
        };
        Ok(content)
    }

    /// Inline code that holds no message, or only a sketch of one with parts left out.
    pub fn inline_code(self) -> Match<'a> {
        let mut end = self.literal(b"`")?;
        let mut quoting = Quoting::Outside;
        let mut has_ellipsis = false;
        loop {
            let is_outside = quoting == Quoting::Outside;
            has_ellipsis |= is_outside && holds(end.one_of(["...", "…"]))?;
            let (byte, after) = end.next()?;
            end = after;
            match byte {
                b'\n' => return Err(Miss::No),
                b'`' if is_outside => break,
                _ => quoting = quoting.after(byte),
            }
        }
        let is_message = !has_ellipsis && likeness::may_hold_message(end.since(self));
        if is_message || holds(end.literal(b"`"))? {
            return Err(Miss::No);
        }
        Ok(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(text: &str) -> Ahead<'_> {
        Ahead::new(text.as_bytes(), true)
    }

    #[test]
    fn a_tag_may_have_any_case_and_attributes_but_no_other_name() {
        assert!(whole("<A2UI_JSON id=\"a\">").opening_tag().is_ok());
        assert!(whole("<a2ui-surface>").opening_tag().is_err());
    }

    #[test]
    fn inline_code_is_no_sketch_for_dots_in_a_string() {
        assert!(
            whole(r#"`{"a":{"surfaceId":"s", ...}}`"#)
                .inline_code()
                .is_ok()
        );
        assert!(
            whole(r#"`{"a":{"surfaceId":"s..."}}`"#)
                .inline_code()
                .is_err()
        );
    }
}
