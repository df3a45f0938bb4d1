//! Text that is not JSON. The framer finds it, and this names what the model did.

use super::{Flawed, Rule};
use crate::{
    fault::{
        Explanation,
        wording::{Words, quote, words},
    },
    frame::Flaw,
    json::{Expect, Problem},
};

pub struct InvalidJson;

impl Rule for InvalidJson {
    const EXPLANATION: Explanation = Explanation::new(
        "The text is not JSON, or not UTF-8. The fault names the habit where it can: a trailing comma, a comment, single \
         or curly quotes, a bad escape, `NaN`, a message written as a string, a block in tags that holds something else. \
         Reading goes on at the next message.",
        screen!(),
        fill!(r#""path":"/tides","value":[1.4,2.2,]"#),
        fill!(r#""path":"/tides","value":[1.4,2.2]"#),
    );

    fn flaw(flawed: &Flawed<'_>) -> Option<Words> {
        Some(match flawed.flaw {
            Flaw::TrailingComma => words(
                "A trailing comma comes before a closing bracket.",
                "Remove the comma.",
            ),
            Flaw::MissingComma => words(
                "A comma is missing here.",
                "Put a comma between items, and write a quote inside a string as \\\".",
            ),
            Flaw::StringEnded => words(
                "The string ends before the JSON in it does.",
                "Close every { and [ inside the string, and write each of its quotes as \\\".",
            ),
            Flaw::NotInBlock => words(
                "The <a2ui-json> block holds something other than JSON messages.",
                "Write only messages between the tags, and any prose outside them.",
            ),
            Flaw::NotAsMarked => words(
                "The a2ui code block holds something other than JSON messages.",
                "Write the messages as JSON, or [] if there are none.",
            ),
            Flaw::Express => words(
                "The <a2ui> block is in the agent SDK's Express format, or another that is not JSON, and is not read.",
                "Write the messages as JSON, in <a2ui-json> tags.",
            ),
            Flaw::LeftOut => words(
                "A comment stands in place of something that was left out.",
                "Write everything out, with no comments.",
            ),
            Flaw::CommentedOut => words(
                "A comment runs to the end of its line, and hides a message.",
                "Write the messages with no comments.",
            ),
            Flaw::Loose(byte) => unexpected(byte, Expect::FirstKey),
            Flaw::Unexpected(byte, expect) => unexpected(byte, expect),
            Flaw::Lexeme(problem) if problem != Problem::TooDeep => lexeme(problem, flawed.text),
            _ => return None,
        })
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

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_habit_is_named() {
        let answer = concat!(screen!(), fill!(r#""path":"/a","value":'b'"#));
        assert!(
            only(Code::InvalidJson, faults(answer))
                .message
                .contains("single quotes")
        );
    }
}
