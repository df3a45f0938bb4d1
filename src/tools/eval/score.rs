//! What a recorded sample comes to.

use serde::Serialize;

use crate::{
    Catalogs, Event, Gate, Options, Stop,
    tools::recording::{Cue, Cutting, Player},
    tools::report::tally::Score,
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

pub fn score(
    catalogs: &Catalogs,
    id: &str,
    options: &Options,
    recording: &[u8],
) -> anyhow::Result<Sample> {
    let (mut gate, mut forwarded) = (Gate::new(catalogs, options.clone()), String::new());
    let (mut turns, mut current) = (Vec::new(), Score::default());
    let mut player = Player::new(None, Cutting::AsRead, |cue| {
        let (events, stop) = match cue {
            Cue::Chunk(text, _) => (gate.push(text), None),
            Cue::End(stop) => (gate.end_turn_with(stop.clone()).events, Some(stop)),
        };
        for event in events {
            match event {
                Event::Message(message) => forwarded.extend([message.as_str(), "\n"]),
                Event::Fault(fault) => current.add(&fault),
                Event::Text(_) => {}
            }
        }
        turns.extend(stop.map(|stop| (stop, std::mem::take(&mut current))));
        Ok(true)
    });
    player.push(recording)?;
    player.finish()?;
    let (Some((first_stop, first)), Some((last_stop, last))) = (turns.first(), turns.last()) else {
        anyhow::bail!("it is empty")
    };
    // A late fault is reported only once, so a retry has worked only if all that was forwarded stands up as a whole.
    let is_whole = || {
        let mut gate = Gate::new(catalogs, options.clone());
        _ = gate.push(forwarded.as_bytes());
        gate.end_turn().summary.errors == 0 && gate.paints_from(id)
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
        Stop::Finished(_) if last.errors == 0 && is_whole() => Ending::PassedOnRetry,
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
