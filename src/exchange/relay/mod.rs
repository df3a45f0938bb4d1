//! Guards that stand within a framework: its events go in, and guarded events of the same form come out.
//!
//! Whatever is sound comes out as it went in. `ag_ui`, `ai_sdk` and `chat` follow their framework's events, and the last
//! two leave the model's words to `answers`. `calls` writes a tool call's arguments anew, and `transcript` does that for
//! text.

mod ag_ui;
mod ai_sdk;
mod answers;
mod calls;
#[cfg(feature = "cli")]
pub mod chat;
mod transcript;
mod usage;
mod wrapper;

pub use ag_ui::AgUiGuard;
pub use ai_sdk::AiSdkGuard;

use std::borrow::Cow;

use crate::{Event, Fault, Options, dialect::KINDS};

/// What a guard within a framework gives.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(
    clippy::large_enum_variant,
    reason = "a boxed fault would be awkward to match on"
)]
pub enum Relayed {
    /// The JSON text of one of the framework's events, to pass on.
    Event(String),
    /// Something wrong with the UI.
    Fault(Fault),
}

/// The options of a gate that is given text and calls, and whose messages are put together again.
fn for_relaying(options: Options) -> Options {
    Options {
        from: None,
        faults_only: false,
        progressive: false,
        ..options
    }
}

/// Whether an event shows that what was written cannot be passed on as it is.
fn spoils(event: &Event) -> bool {
    matches!(event, Event::Fault(fault) if fault.is_error() || fault.repaired)
}

/// Whether text has a word of the protocol, or an escape that could hide one. With none, no client takes it for UI.
fn has_sign_of_ui(text: &str) -> bool {
    const WORDS: [&str; 5] = ["surfaceId", "\"component", "\"v0.9", "\"v1.0", "<a2ui"];
    const ESCAPED_LETTERS: [&str; 4] = ["\\u004", "\\u005", "\\u006", "\\u007"];
    let kinds = KINDS.iter().map(|kind| kind.name);
    let mut signs = kinds.chain(WORDS).chain(ESCAPED_LETTERS);
    signs.any(|sign| text.contains(sign))
}

/// JSON with the replacement character for each half of a surrogate pair that stands alone. JavaScript writes those
/// when it cuts a string, and the event must not be lost for it.
fn readable(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut text = Cow::from(json);
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit(at) {
            Some(0xD800..0xDC00) if matches!(unit(at + 6), Some(0xDC00..0xE000)) => next = at + 12,
            Some(0xD800..0xE000) => text.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    text
}
