//! Text that is not JSON. The framer finds these; this file says what the model did.

use super::Explanation;
use crate::{
    fault::{
        Code, Limits,
        wording::{Words, quote, words},
    },
    frame::Flaw,
    json::{Expect, Problem},
};

pub const MISSING_ENVELOPE_BRACE: Explanation = Explanation::new(
    "A message is two objects, the envelope and the body inside it, and the model closed only the body. In a stream \
     of one message a line this is certain at the line break; elsewhere, at the next thing that cannot continue the \
     envelope.",
    screen!(),
    "{\"version\":\"v0.9\",\"updateDataModel\":{\"surfaceId\":\"s\",\"path\":\"/tide\",\"value\":\"High\"}\n",
    fill!(r#""path":"/tide","value":"High""#),
);

pub const UNBALANCED_BRACKETS: Explanation = Explanation::new(
    "A closing bracket is missing, extra or of the wrong kind. An extra one after a whole message does not reject \
     that message, unless it cuts a data update off from its value.",
    screen!(),
    fill!(r#""path":"/tides","value":[1.4,2.2"#),
    fill!(r#""path":"/tides","value":[1.4,2.2]"#),
);

pub const TRUNCATED: Explanation = Explanation::new(
    "The answer ends inside a message or an array of messages, or the provider says that it cut the answer short. \
     The unfinished message is never completed or forwarded.",
    screen!(),
    r#"{"version":"v0.9","updateDataModel":{"surfaceId":"s","path":"/tide","value":"Hi"#,
    fill!(r#""path":"/tide","value":"High""#),
);

pub const INVALID_JSON: Explanation = Explanation::new(
    "The text is not JSON, or not UTF-8. The fault names the habit where it can: a trailing comma, a comment, single \
     or curly quotes, a bad escape, `NaN`, a message written as a string, a block in tags that holds something else. \
     Reading goes on at the next message.",
    screen!(),
    fill!(r#""path":"/tides","value":[1.4,2.2,]"#),
    fill!(r#""path":"/tides","value":[1.4,2.2]"#),
);

pub const DUPLICATE_KEY: Explanation = Explanation::new(
    "An object has the same key twice. Parsers disagree on which one counts, so what was checked might not be what \
     is shown.",
    create!(),
    show!(r#"{"id":"root","component":"Text","text":"High","text":"Low"}"#),
    hello!(),
);

pub const STRAY_TEXT: Explanation = Explanation::new(
    "Under `--framing jsonl`, a line is not exactly one message. Under the default framing, prose is no fault.",
    create!(),
    concat!("Here is the screen:\n", hello!()),
    hello!(),
);

pub const NO_MESSAGES: Explanation = Explanation::new(
    "The answer holds no message, and no empty list to say that none was meant. The commands that score answers \
     report this; a guard does not, since an answer may be all prose, unless the input is not UTF-8 text, is a \
     vendor's event stream or has an empty `<a2ui-json>` block.",
    "",
    "I cannot show that as a screen.\n",
    "I cannot show that as a screen.\n[]\n",
);

pub(super) const SEND_THE_REST: &str =
    "Send the rest in shorter messages, or allow more output tokens.";

pub fn duplicate_key(key: &[u8]) -> Words {
    words(
        format!("the key {} appears twice in one object.", quote(key)),
        "Write each key once.",
    )
}

pub fn no_messages(bad_utf8: bool) -> Words {
    match bad_utf8 {
        true => words(
            "The input is not UTF-8 text, and no message could be read from it.",
            "Save it as UTF-8, not UTF-16.",
        ),
        false => words(
            "The answer holds no message.",
            "Write each message as a JSON object that starts a line.",
        ),
    }
}

/// The code and the words for a flaw. `text` is the faulty bytes.
pub fn describe(flaw: Flaw, text: &[u8], limits: &Limits) -> (Code, Words) {
    let unbalanced =
        |message: String, hint: String| (Code::UnbalancedBrackets, words(message, hint));
    let invalid = |message: &str, hint: &str| (Code::InvalidJson, words(message, hint));
    let container = |closer: u8| {
        if closer == b']' {
            "An array"
        } else {
            "An object"
        }
    };
    match flaw {
        Flaw::MissingEnvelopeBrace => (
            Code::MissingEnvelopeBrace,
            words(
                "The message lacks its last closing brace.",
                "Add one more }: the body closes, and then the envelope.",
            ),
        ),
        Flaw::Unclosed(closer) => unbalanced(
            format!(
                "{} is never closed: a {} is missing here or earlier.",
                container(closer),
                char::from(closer)
            ),
            "Close every { and [ before the next item begins.".to_owned(),
        ),
        Flaw::Mismatched { found, wanted } => unbalanced(
            format!(
                "{} is open here, so {} cannot close it.",
                container(wanted),
                char::from(found)
            ),
            format!(
                "Add the missing {}, or remove the extra {}.",
                char::from(wanted),
                char::from(found)
            ),
        ),
        Flaw::ExtraCloser(closer) => unbalanced(
            format!(
                "An extra {} follows a complete message.",
                char::from(closer)
            ),
            "Remove it.".to_owned(),
        ),
        Flaw::EndedEarly => unbalanced(
            "The message has closed already, so the keys from here on are lost.".to_owned(),
            "Remove the extra } before this, and send the message again.".to_owned(),
        ),
        Flaw::TrailingComma => invalid(
            "A trailing comma comes before a closing bracket.",
            "Remove the comma.",
        ),
        Flaw::MissingComma => invalid(
            "A comma is missing here.",
            "Put a comma between items, and write a quote inside a string as \\\".",
        ),
        Flaw::NotAMessage => (
            Code::BadEnvelope,
            words(
                "This item of the list is not a message.",
                "Write each message as an object, not in quotes, and put nothing else in the list.",
            ),
        ),
        Flaw::BesideList => (
            Code::BadEnvelope,
            words(
                "This member stands beside the list of messages, where no renderer reads it.",
                "Write each operation as a message of its own, inside the list.",
            ),
        ),
        Flaw::StringEnded => invalid(
            "The string ends before the JSON in it does.",
            "Close every { and [ inside the string, and write each of its quotes as \\\".",
        ),
        Flaw::Headless => (
            Code::BadEnvelope,
            words(
                "A message's kind and body stand here, but no message starts before them.",
                "Write each message as a JSON object that starts a line.",
            ),
        ),
        Flaw::EmptyBlock => (
            Code::NoMessages,
            words(
                "The tags hold no message.",
                "Write the messages between the tags, or [] if there are none.",
            ),
        ),
        Flaw::NotInBlock => invalid(
            "The <a2ui-json> block holds something other than JSON messages.",
            "Write only messages between the tags, and any prose outside them.",
        ),
        Flaw::NotAsMarked => invalid(
            "The a2ui code block holds something other than JSON messages.",
            "Write the messages as JSON, or [] if there are none.",
        ),
        Flaw::Express => invalid(
            "The <a2ui> block is in the agent SDK's Express format, or another that is not JSON, and is not read.",
            "Write the messages as JSON, in <a2ui-json> tags.",
        ),
        Flaw::Unexpected(byte, expect) => (Code::InvalidJson, unexpected(byte, expect)),
        Flaw::Lexeme(Problem::TooDeep) => (Code::LimitExceeded, super::limit::nesting(limits)),
        Flaw::Lexeme(problem) => (Code::InvalidJson, lexeme(problem, text)),
        Flaw::StrayText(0xFE | 0xFF) => (
            Code::StrayText,
            words(
                "The line is not UTF-8 text.",
                "Save the input as UTF-8, not UTF-16.",
            ),
        ),
        Flaw::StrayText(_) => (
            Code::StrayText,
            words(
                "The line holds something other than one message.",
                "Write one JSON object a line, and nothing else.",
            ),
        ),
        Flaw::Truncated => (
            Code::Truncated,
            words("The answer ends before its JSON does.", SEND_THE_REST),
        ),
        Flaw::EventStream => (Code::NoMessages, super::provider::event_stream()),
        Flaw::TooLarge => (Code::LimitExceeded, super::limit::message_bytes(limits)),
    }
}

fn unexpected(byte: u8, expect: Expect) -> Words {
    let wanted = match expect {
        Expect::FirstKey | Expect::Key => "a key in double quotes",
        Expect::Colon => "a colon",
        Expect::Separator => "a comma or a closing bracket",
        Expect::Value | Expect::FirstItem | Expect::Item => "a value",
    };
    let at_value = matches!(expect, Expect::Value | Expect::FirstItem | Expect::Item);
    match byte {
        b'/' | b'#' => words("JSON has no comments.", "Remove the comment."),
        b'\'' | b'`' => words(
            "JSON strings take double quotes, not single quotes.",
            "Write \"…\".",
        ),
        b'\\' if expect == Expect::FirstKey => words(
            "The JSON is written as a string, with its quotes escaped.",
            "Write the object itself, with no quotes around it and no backslashes before its own.",
        ),
        0xE2 => words(
            "A curly quote or another typographic character stands outside a string.",
            "Write straight double quotes.",
        ),
        0 => words(
            "A NUL byte stands outside a string, as it would in UTF-16.",
            "Save the input as UTF-8.",
        ),
        b'N' | b'I' if at_value => words(
            "NaN, Infinity and None are not JSON values.",
            "Write a number or null, or put text in quotes.",
        ),
        b'T' | b'F' if at_value => words(
            "True and False, and bare words, are not JSON values.",
            "Write true or false, or put text in quotes.",
        ),
        b'.' if expect != Expect::Separator => words(
            "A dot cannot start a value.",
            "Write everything out, and a number as 0.5.",
        ),
        b'_' | b'a'..=b'z' | b'A'..=b'Z' if expect.takes_key() => {
            words("A key has no quotes.", "Put every key in double quotes.")
        }
        b'a'..=b'z' | b'A'..=b'Z' if expect == Expect::Separator => words(
            "Text follows a complete value, as it does after an unescaped quote.",
            "Write a quote inside a string as \\\".",
        ),
        b'!'..=b'~' => words(
            format!("Expected {wanted}, found {}.", char::from(byte)),
            format!("Write {wanted} here."),
        ),
        _ => words(
            format!("Expected {wanted}, found the byte 0x{byte:02X}."),
            format!("Write {wanted} here."),
        ),
    }
}

fn lexeme(problem: Problem, text: &[u8]) -> Words {
    match problem {
        Problem::BadNumber => words(
            format!(
                "{} is not a JSON number that a renderer can hold.",
                quote(text)
            ),
            "Write a plain finite number such as 12.5, or put text in quotes.",
        ),
        Problem::BadEscape => words(
            "A string has a bad escape.",
            r#"Use only \" \\ \/ \b \f \n \r \t and \uXXXX; write a backslash as \\."#,
        ),
        Problem::LoneSurrogate => words(
            "An escape gives half of a surrogate pair.",
            "Write the character itself, or both halves.",
        ),
        Problem::LineBreakInString => words(
            "A string is still open at the end of the line.",
            r#"Close it with ", and write a line break as \n."#,
        ),
        Problem::ControlInString => words(
            "A string holds a raw tab or another control character.",
            r"Escape it, as in \t.",
        ),
        Problem::BadUtf8 => words(
            "A string holds bytes that are not UTF-8.",
            "Save the input as UTF-8.",
        ),
        _ => words(
            "A bare word is not a JSON value.",
            "Write true, false or null, or put text in double quotes.",
        ),
    }
}
