//! A version that is missing, unknown, or not the stream's.

use super::{Context, Rule};
use crate::{
    dialect::Dialect,
    fault::{
        Code, Edit, Explanation,
        wording::{Words, quote, words},
    },
    json::{Index, Kind, Tape},
    protocol::Misfit,
};

pub struct BadVersion;

impl Rule for BadVersion {
    const EXPLANATION: Explanation = Explanation::new(
        "The message has no `version`, an unknown one, or another than the stream's. The first version shown, or \
         `--protocol`, sets the stream's. `v0.9` and `v0.9.1` are the same, and v0.8 messages have none.",
        create!(),
        show!("0.9", r#"{"id":"root","component":"Text","text":"Hello"}"#),
        hello!(),
    );

    fn misfit(context: &mut Context<'_>, misfit: &Misfit<'_>) {
        let tape = context.tape;
        let dialect = context.dialect();
        let shown = dialect.version().filter(|_| !context.envelope.is_guessed());
        match *misfit {
            Misfit::Version(token) => context.report(Code::BadVersion, token, || {
                bad_version(tape, token, dialect)
            }),
            Misfit::NoVersion => context.report(Code::BadVersion, 0, || {
                words("The message has no \"version\".", write_version(dialect))
                    .offering(shown.map(Edit::AddVersion))
            }),
            _ => {}
        }
    }
}

fn bad_version(tape: Tape<'_>, value: Index, dialect: Dialect) -> Words {
    let message = match tape.token(value).kind {
        _ if dialect.version().is_none() => "A v0.8 message has a version.".to_owned(),
        Kind::String if Dialect::of_version(&tape.bytes(value)).is_some() => {
            format!(
                "The version is {}, but this stream is {dialect}.",
                quote(tape.bytes(value))
            )
        }
        Kind::String => format!(
            "{} is not a version that a message can carry.",
            quote(tape.bytes(value))
        ),
        kind => format!("The version is {}, not a string.", kind.noun()),
    };
    words(message, write_version(dialect))
}

fn write_version(dialect: Dialect) -> String {
    match dialect.version() {
        Some(version) => format!("Write \"version\":\"{version}\"."),
        None => "Leave \"version\" out: v0.8 messages have none.".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn the_hint_gives_the_version_of_the_stream() {
        let answer = concat!(
            create!(),
            show!("1.0", r#"{"id":"root","component":"Divider"}"#)
        );
        assert_eq!(hint(Code::BadVersion, answer), r#"Write "version":"v0.9"."#);
    }
}
