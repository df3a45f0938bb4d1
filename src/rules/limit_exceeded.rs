//! Input that would cost more than the limits allow.

use super::{Context, Defined, Flawed, Rule};
use crate::{
    fault::{
        Code, Explanation,
        wording::{Words, count, words},
    },
    frame::Flaw,
    json::Problem,
    protocol::{DataPath, path},
};

pub struct LimitExceeded;

impl Rule for LimitExceeded {
    const EXPLANATION: Explanation = Explanation::new(
        "A message is too long or too deeply nested, a tree is too deep or expands to too many nodes, or the conversation \
         holds too much state. The message is dropped at once and reading goes on with the next. This code also carries \
         the count of faults past the most that are listed for one message. Each limit can be raised in `emitgate.toml`.",
        create!(),
        show!(
            r#"{"id":"root","component":"Row","children":["a","a","a","a","a","a","a","a","a","a","a","a","a","a","a","a"]},
{"id":"a","component":"Row","children":["b","b","b","b","b","b","b","b","b","b","b","b","b","b","b","b"]},
{"id":"b","component":"Row","children":["c","c","c","c","c","c","c","c","c","c","c","c","c","c","c","c"]},
{"id":"c","component":"Row","children":["d","d","d","d","d","d","d","d","d","d","d","d","d","d","d","d"]},
{"id":"d","component":"Row","children":["e","e","e","e","e","e","e","e","e","e","e","e","e","e","e","e"]},
{"id":"e","component":"Divider"}"#
        ),
        hello!(),
    );

    fn flaw(flawed: &Flawed<'_>) -> Option<Words> {
        let limits = flawed.limits;
        Some(match flawed.flaw {
            Flaw::TooLarge => words(
                format!("The message is longer than {} bytes.", limits.message_bytes),
                "Split it into several messages.",
            ),
            Flaw::Lexeme(Problem::TooDeep) => words(
                format!("The JSON nests more than {} levels deep.", limits.nesting),
                "Flatten it.",
            ),
            _ => return None,
        })
    }

    #[inline(always)]
    fn path(context: &mut Context<'_>, path: DataPath<'_>) {
        let most = MAX_PATH_DEPTH.min(context.limits.nesting as usize);
        if path.is_written
            && path.text.len() > most
            && path::segments(path.text).nth(most).is_some()
        {
            context.report(Code::LimitExceeded, path.token, || {
                words(
                    format!("the path has more than {most} segments."),
                    "Flatten the data.",
                )
            });
        }
    }

    fn overflow(context: &mut Context<'_>) {
        let most = context.limits.state_bytes;
        context.report(Code::LimitExceeded, context.envelope.body, || {
            let message = format!("the conversation would hold more than {most} bytes of state.");
            words(message, "Delete surfaces that are no longer needed.")
        });
    }

    #[inline]
    fn defined(context: &mut Context<'_>, defined: &Defined<'_>) {
        let limits = context.limits;
        let (node, message, hint) = match (defined.growth.too_deep, defined.growth.too_large) {
            (Some((node, depth)), _) => {
                let most = limits.tree_depth;
                (
                    node,
                    format!("the tree would be {depth} levels deep, and renderers stop at {most}."),
                    "Flatten the layout.",
                )
            }
            (None, Some(node)) => {
                let message = format!(
                    "the tree would expand to more than {} nodes.",
                    limits.tree_nodes
                );
                (
                    node,
                    message,
                    "Do not list the same container many times over.",
                )
            }
            (None, None) => return,
        };
        let first = defined
            .components
            .first()
            .map(|&id| defined.surface.graph().component(id));
        let token = defined
            .among_them(node)
            .or(first)
            .map_or(context.envelope.body, |component| component.id);
        context.report(Code::LimitExceeded, token, || words(message, hint));
    }
}

/// The most segments in a path that is written to, however far the limit on nesting is raised.
const MAX_PATH_DEPTH: usize = 1024;

/// The words for a turn that is too long to be held back.
pub fn held(most: u64) -> Words {
    words(
        format!("The answer is held back until it ends, and is longer than {most} bytes."),
        "Send less in one answer.",
    )
}

/// The words for the faults that come after the most that are listed.
pub fn unlisted(faults: u64) -> Words {
    words(
        format!(
            "The list is cut short here, with {} not shown.",
            count(faults, "more fault")
        ),
        "Fix those shown, and check again.",
    )
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::*;

    #[test]
    fn a_path_may_be_no_deeper_than_a_value() {
        let update = fill!(r#""path":"PATH","value":1"#).replace("PATH", &"/a".repeat(2000));
        assert_eq!(
            hint(Code::LimitExceeded, &(screen!().to_owned() + &update)),
            "Flatten the data."
        );
    }
}
