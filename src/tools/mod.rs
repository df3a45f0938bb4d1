//! What the commands are made of. Each is thin over the gate or the catalogs, and none judges.

#[cfg(feature = "cli")]
pub mod bench;
#[cfg(feature = "tools")]
pub(crate) mod contract;
#[cfg(feature = "cli")]
pub(crate) mod driver;
#[cfg(feature = "tools")]
pub(crate) mod error;
#[cfg(feature = "cli")]
pub(crate) mod eval;
#[cfg(feature = "tools")]
pub(crate) mod export;
#[cfg(feature = "_recording")]
pub(crate) mod feed;
#[cfg(feature = "tools")]
pub(crate) mod files;
#[cfg(feature = "tools")]
pub(crate) mod findings;
#[cfg(feature = "tools")]
pub(crate) mod pack;
#[cfg(feature = "_recording")]
pub mod recording;
#[cfg(feature = "cli")]
pub(crate) mod report;
#[cfg(feature = "tools")]
pub(crate) mod settings;

/// Checks an answer that is all at hand. The turn holds all its events.
#[cfg(feature = "tools")]
pub fn whole_turn(gate: &mut crate::Gate, text: &[u8], stop: crate::Stop) -> crate::Turn {
    let events = gate.push(text);
    let mut turn = gate.end_turn_with(stop);
    turn.events.splice(..0, events);
    turn
}
