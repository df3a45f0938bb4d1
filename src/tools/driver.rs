//! Takes a gate through its turns, for every command that has one.
//!
//! A [`Feed`](super::feed::Feed) or a [`Player`](super::recording::Player) gives the cues. The commands differ only in
//! their [`Watcher`].

use super::feed::Cue;
use crate::{Event, Exchange, Gate, Next, Stop, Turn};

/// What a command does with the text that goes into a gate, and with what comes out.
pub trait Watcher {
    /// The gate is about to read this text, which came at this many milliseconds if that is known.
    fn text(&mut self, _text: &[u8], _ms: Option<f64>) -> anyhow::Result<()> {
        Ok(())
    }

    /// The text from here on is the arguments of the render tool, or no longer is.
    fn in_call(&mut self, _is_in_call: bool) -> anyhow::Result<()> {
        Ok(())
    }

    /// What the last text has made certain. It is never empty.
    fn events(&mut self, gate: &Gate, events: &[Event]) -> anyhow::Result<()>;

    /// The turn has ended. Its last events are in it.
    fn end(&mut self, gate: &Gate, turn: Turn) -> anyhow::Result<()>;
}

/// Acts on one cue, and tells whether more of the turn is wanted.
pub fn drive(gate: &mut Gate, watcher: &mut impl Watcher, cue: Cue<'_>) -> anyhow::Result<bool> {
    drive_in(None, gate, watcher, cue)
}

/// [`drive`], for a turn that may be the last answer of an exchange.
pub fn drive_in(
    exchange: Option<&mut Exchange>,
    gate: &mut Gate,
    watcher: &mut impl Watcher,
    cue: Cue<'_>,
) -> anyhow::Result<bool> {
    let events = match (cue, exchange) {
        (Cue::Chunk(text, ms), exchange) => {
            watcher.text(text, ms)?;
            match exchange {
                Some(exchange) => exchange.push(gate, text),
                None => gate.push(text),
            }
        }
        (Cue::InCall(is_in_call), exchange) => {
            watcher.in_call(is_in_call)?;
            match exchange {
                Some(exchange) => exchange.push_with(gate, |gate, _| gate.set_in_call(is_in_call)),
                None => gate.set_in_call(is_in_call),
            }
        }
        (Cue::Tool(tool), _) => {
            gate.set_tool(Some(tool));
            Vec::new()
        }
        (Cue::End(stop), exchange) => {
            let turn = match exchange {
                Some(exchange) => last_turn(exchange, gate, stop),
                None => gate.end_turn_with(stop),
            };
            watcher.end(gate, turn)?;
            Vec::new()
        }
    };
    if !events.is_empty() {
        watcher.events(gate, &events)?;
    }
    Ok(!gate.has_stopped())
}

/// Ends an exchange's last answer. The turn has the history of them all.
fn last_turn(exchange: &mut Exchange, gate: &mut Gate, stop: Stop) -> Turn {
    let (mut turn, next) = exchange.end_turn(gate, stop);
    if let Next::Done(outcome) = next {
        turn.history = outcome.history;
    }
    turn
}
