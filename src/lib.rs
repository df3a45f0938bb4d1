//! emitgate stands between a language model and an [A2UI](https://a2ui.org) renderer. It reads the model's output as
//! it arrives, reports each fault the moment it is certain, and lets through only messages that are safe to apply.
//!
//! ```
//! use emitgate::{Catalogs, Event, Gate, Options, Owed};
//!
//! # let model = [r#"Here you are. {"version":"v0.9","createSurface":{"surfaceId":"s","#,
//! #     r#""catalogId":"https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"}}"#];
//! let catalogs = Catalogs::builtin();
//! let mut gate = Gate::new(&catalogs, Options::default());
//! for token in model {
//!     for event in gate.push(token.as_bytes()) {
//!         match event {
//!             Event::Message(message) => println!("to the renderer: {message}"),
//!             Event::Fault(fault) => eprintln!("{fault}"),
//!             Event::Text(prose) => print!("{prose}"),
//!         }
//!     }
//! }
//! let turn = gate.end_turn();
//! // The root never came. A stand-in for it is among the turn's last events, and the model owes the real one.
//! assert_eq!(turn.owed[0].owed, Owed::Component { id: "root".into() });
//! ```

#[macro_use]
mod fault;

mod carrier;
mod catalog;
mod dialect;
mod exchange;
mod frame;
mod gate;
mod json;
mod mend;
mod protocol;
mod rules;
mod schema;
#[cfg(feature = "cli")]
mod serve;
mod sort;
mod state;

#[cfg(any(feature = "tools", feature = "_recording"))]
mod tools;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use carrier::{A2aVersion, Provider, Stop};
#[doc(hidden)]
pub use catalog::Recipe;
pub use catalog::{CatalogError, CatalogFile, Catalogs, StandIns};
pub use dialect::{Dialect, UnknownDialect};
#[cfg(feature = "tokio")]
pub use exchange::GateReadExt;
pub use exchange::{
    AgUiGuard, AiSdkGuard, ChatMessage, Exchange, Next, Outcome, Relayed, Request, Status,
};
#[cfg(feature = "stream")]
pub use exchange::{Chunk, GateStreamExt, Guarded, Progress, Running};
pub use fault::{
    Class, Code, Debt, Explanation, Fault, Level, Levels, Limits, Owed, Reason, Remedy, RuleError,
    Severity,
};
pub use frame::Framing;
pub use gate::{Event, Gate, Message, ObserveError, OnError, Options, Snapshot, Summary, Turn};
#[doc(hidden)]
pub use schema::engine;
pub use state::saved::StateError;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use tools::bench;
#[cfg(feature = "_recording")]
#[doc(hidden)]
pub use tools::recording;
#[cfg(feature = "tools")]
pub use tools::{
    contract::{
        Contract,
        diff::{Change, Impact},
    },
    error::ToolError,
    export::{Export, ExportOptions, Target},
    pack::PackOptions,
    settings::Settings,
};
