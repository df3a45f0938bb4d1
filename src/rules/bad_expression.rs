//! A `formatString` template that does not parse.

use super::{Explanation, Site};
use crate::{
    fault::wording::{Words, plain, words},
    json::{Index, Tape},
    surface::expression::Malformed,
};

pub const EXPLANATION: Explanation = Explanation::new(
    "The text of a `formatString` does not parse, which no official validator notices and the renderer throws on. \
     Each `${…}` holds one path, one literal or one call with named arguments. There are no operators.",
    concat!(create!(), fill!(r#""path":"/height","value":2"#)),
    show!(r#"{"id":"root","component":"Text","text":{"call":"formatString","args":{"value":"${/height * 100} cm"}}}"#),
    show!(r#"{"id":"root","component":"Text","text":{"call":"formatString","args":{"value":"${/height} m"}}}"#),
);

pub fn describe(tape: Tape<'_>, token: Index, Malformed { why, rest, is_too_large }: Malformed<'_>) -> Words {
    let place = if rest.is_empty() { String::new() } else { format!(", at \"{}\"", plain(rest, 16)) };
    let hint = match is_too_large {
        true => "Shorten it, or split it over several components.",
        false => r"Write ${/path} or ${name(argument: value)}, with no operators, and \${ for those two characters.",
    };
    words(format!("the template in {} {why}{place}.", Site::holder(tape, token)), hint)
}
