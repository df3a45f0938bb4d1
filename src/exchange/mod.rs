//! What stands between a gate and the program that talks to the model: the asynchronous adapters.

#[cfg(feature = "stream")]
mod chunk;
mod feedback;
#[cfg(feature = "stream")]
mod stream;

#[cfg(feature = "stream")]
pub use chunk::Chunk;
#[cfg(feature = "tokio")]
pub use stream::GateReadExt;
#[cfg(feature = "stream")]
pub use stream::{GateStreamExt, Guarded};

/// Why an answer has ended, when its reader has given it up under fail-fast.
#[cfg(any(feature = "stream", feature = "_recording"))]
pub(crate) fn stopped_early() -> crate::Stop {
    crate::Stop::Cut("stopped at the first error".to_owned())
}
