//! Edits to a faulty message: repair, which finds what the model meant, and salvage, which keeps what is sound.
//!
//! Both are the same steps. Errors lead to edits, the edits make a [`Draft`], and the draft is judged again. Nothing
//! here keeps state or forwards anything: a [`Probe`] says what is wrong with a draft, and the gate has the last word.
//!
//! A component is mended in a small message of its own, so that the work on a message grows only with its length.

mod apply;
mod children;
mod draft;
mod omission;
mod plain;
mod plan;
mod punctuation;
mod repair;
mod salvage;
mod scanner;
mod stand_in;
mod trial;
mod trim;

pub use draft::Draft;
pub use omission::{first_omission, is_omission};
pub use plain::plain;
pub use plan::Plan;
pub use punctuation::{Fit, mend};
pub use repair::{MAX_PASSES, has_only_slips, repair};
pub use salvage::{Salvage, Step};
pub use scanner::{CURLY, Lexeme, Quote, Scanner};
pub use stand_in::Supply;
pub use trial::{Parsed, Probe, Trial, Workshop};
pub use trim::{Trimmed, trim};
