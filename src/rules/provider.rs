//! Answers that ended for a reason of the vendor's, and event streams that were taken for text.

use super::Explanation;
use crate::{
    carrier::Stop,
    fault::{
        Code,
        wording::{Words, plain, words},
    },
};

pub const PROVIDER_ERROR: Explanation = Explanation::new(
    "Under `--from`, the vendor reported an error, its stream could not be read, or a tool call holds UI in a form \
     other than messages, as `render_a2ui` does. An unfinished message or surface is not reported as well.",
    "",
    "data: {\"error\":{\"message\":\"Overloaded\"}}\n\n",
    FINE,
);

pub const REFUSAL: Explanation = Explanation::new(
    "Under `--from`, the vendor says that the model declined to answer, or that a filter stopped it.",
    "",
    "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"content_filter\"}]}\n\n",
    FINE,
);

const FINE: &str =
    "data: {\"choices\":[{\"delta\":{\"content\":\"[]\"},\"finish_reason\":\"stop\"}]}\n\n";

pub fn describe(stop: &Stop) -> Option<(Code, Words)> {
    let (code, what, reason, hint) = match stop {
        Stop::Finished(_) => return None,
        Stop::Cut(reason) => (
            Code::Truncated,
            "The answer was cut short",
            reason,
            super::syntax::SEND_THE_REST,
        ),
        Stop::Refused(reason) => (
            Code::Refusal,
            "The model declined to answer",
            reason,
            "Change the request.",
        ),
        Stop::Failed(reason) if stop.is_unread_call() => {
            let hint =
                "Have the model send whole A2UI messages, as text or as a list under one argument.";
            (Code::ProviderError, "UI was not forwarded", reason, hint)
        }
        Stop::Failed(reason) if stop.is_models_failure() => (
            Code::ProviderError,
            "The provider could not use what the model wrote",
            reason,
            "Try again.",
        ),
        Stop::Failed(reason) => (
            Code::ProviderError,
            "The provider failed",
            reason,
            "Check the request, or try again.",
        ),
    };
    Some((
        code,
        words(
            format!("{what}: {}.", plain(reason.trim_end_matches('.'), 160)),
            hint,
        ),
    ))
}

pub fn event_stream() -> Words {
    words(
        "The input is a vendor's event stream, not model text.",
        "Name the vendor with --from openai, openai-responses, anthropic, gemini or ollama.",
    )
}
