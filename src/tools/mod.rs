//! What the commands are made of. Each is thin over the gate or the catalogs, and none judges.

#[cfg(feature = "cli")]
pub mod bench;
#[cfg(feature = "cli")]
pub(crate) mod contract;
#[cfg(feature = "cli")]
pub(crate) mod driver;
#[cfg(feature = "cli")]
pub(crate) mod eval;
pub(crate) mod feed;
#[cfg(feature = "cli")]
pub(crate) mod pack;
pub mod recording;
#[cfg(feature = "cli")]
pub(crate) mod report;
