//! What a recorded sample comes to.

use anyhow::Context;
use serde::Serialize;

use crate::{
    Catalogs, Event, Exchange, Gate, Next, Options, Status, Stop,
    tools::{
        feed::{Cue, Cutting},
        recording::Player,
        report::tally::Score,
        whole_turn,
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Passed,
    PassedOnRetry,
    Failed,
    /// The first answer had no error, but put nothing from the catalog on the screen.
    Unpainted,
    Cut,
    Refused,
    VendorError,
}

pub struct Sample {
    pub ending: Ending,
    /// The faults of the first try.
    pub first: Score,
    /// What the vendor said, if it failed at any try. Such a sample is asked again when a run is resumed.
    pub trouble: Option<String>,
}

/// What the tries of one sample have given.
#[derive(Default)]
struct Tries {
    /// The accepted messages of them all, a line each.
    forwarded: String,
    current: Score,
    ended: Vec<(Stop, Score)>,
    /// Whether the last has left nothing owed.
    is_shown: bool,
}

impl Tries {
    fn take(&mut self, exchange: &mut Exchange, gate: &mut Gate, cue: Cue<'_>) {
        match cue {
            Cue::Chunk(text, _) => self.add(exchange.push(gate, text)),
            // `eval` offers no tools.
            Cue::InCall(_) | Cue::Tool(_) => {}
            Cue::End(stop) => {
                let (events, next) = exchange.end_answer(gate, stop.clone());
                self.add(events);
                self.ended.push((stop, std::mem::take(&mut self.current)));
                self.is_shown = matches!(next, Next::Done(it) if it.status == Status::Shown);
            }
        }
    }

    fn add(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Message(message) => self.forwarded.extend([message.as_str(), "\n"]),
                Event::Fault(fault) => self.current.add(&fault),
                Event::Text(_) => {}
            }
        }
    }
}

pub fn score(
    catalogs: &Catalogs,
    id: &str,
    options: &Options,
    recording: &[u8],
) -> anyhow::Result<Sample> {
    let mut gate = Gate::new(catalogs, options.clone());
    let mut exchange = Exchange::default().without_cancelling();
    let mut tries = Tries::default();
    let mut player = Player::new(None, Cutting::AsRead, |cue| {
        tries.take(&mut exchange, &mut gate, cue);
        Ok(true)
    });
    player.push(recording)?;
    player.finish()?;
    let (first_stop, first) = tries.ended.first().context("it is empty")?;
    let (last_stop, _) = tries.ended.last().context("it is empty")?;
    // A late fault is reported only once, so a retry has worked only if all that was forwarded stands up as a whole.
    let is_whole = || {
        let mut gate = Gate::new(catalogs, options.clone());
        let turn = whole_turn(&mut gate, tries.forwarded.as_bytes(), Stop::default());
        turn.summary.errors == 0 && gate.paints_from(id)
    };
    let ending = match first_stop {
        // The cut itself is one error. Any other was certain before it.
        Stop::Cut(_) if first.errors > 1 => Ending::Failed,
        Stop::Cut(_) => Ending::Cut,
        Stop::Refused(_) => Ending::Refused,
        Stop::Failed(_) if first_stop.is_models_failure() => Ending::Failed,
        Stop::Failed(_) => Ending::VendorError,
        Stop::Finished(_) if first.errors == 0 && is_whole() => Ending::Passed,
        Stop::Finished(_) if first.errors == 0 => Ending::Unpainted,
        Stop::Finished(_) if tries.ended.len() > 1 && tries.is_shown && is_whole() => {
            Ending::PassedOnRetry
        }
        Stop::Finished(_) => Ending::Failed,
    };
    let trouble = match last_stop {
        Stop::Failed(reason) if !last_stop.is_models_failure() => Some(reason.clone()),
        _ => None,
    };
    Ok(Sample {
        ending,
        first: first.clone(),
        trouble,
    })
}
