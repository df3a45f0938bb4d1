//! What stands between a gate and the program that talks to the model: feedback, retries and the asynchronous
//! adapters.

#[cfg(feature = "stream")]
mod chunk;
mod drawn;
mod feedback;
mod relay;
mod retries;
#[cfg(feature = "stream")]
mod run;
#[cfg(feature = "stream")]
mod stream;

#[cfg(feature = "stream")]
pub use chunk::Chunk;
#[cfg(feature = "cli")]
pub(crate) use relay::chat;
pub use relay::{AgUiGuard, AiSdkGuard, Relayed};
pub use retries::{ChatMessage, Exchange, Next, Outcome, Request, Status};
#[cfg(feature = "stream")]
pub use run::{Progress, Running};
#[cfg(feature = "tokio")]
pub use stream::GateReadExt;
#[cfg(feature = "stream")]
pub use stream::{GateStreamExt, Guarded};

/// Why an answer has ended, when its reader has given it up under fail-fast.
pub(crate) fn stopped_early() -> crate::Stop {
    crate::Stop::Cut("stopped at the first error".to_owned())
}

/// Why an answer has ended, when its reader has gone away.
fn abandoned() -> crate::Stop {
    crate::Stop::Cut("the reader stopped".to_owned())
}

#[cfg(feature = "stream")]
pub(crate) fn lost_connection() -> crate::Stop {
    crate::Stop::Cut("the connection failed".to_owned())
}
