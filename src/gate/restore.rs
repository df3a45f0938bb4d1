//! Takes up saved state. Its components are read again, by a judge that objects to nothing.

use super::{Judge, OnError, Options, ledger::Ledger, transaction::Outcome};
use crate::{
    dialect::Dialect,
    fault::{Levels, Limits},
    json::Document,
    state::{
        SurfaceId,
        saved::{self, StateError, StoredSurface},
    },
};

/// Components are read in messages of about this size, so that their tokens take little room.
const BATCH: usize = 256 << 10;

/// What was accepted once stays, whatever the limits are now.
const NO_LIMITS: Limits = Limits {
    message_bytes: u32::MAX,
    nesting: 4096,
    tree_depth: u32::MAX,
    tree_nodes: u32::MAX,
    state_bytes: u64::MAX,
    faults: 0,
};

/// Gives a new judge the conversation in a saved text, and gives what was owed.
pub fn restore(judge: &mut Judge, text: &[u8]) -> Result<Ledger, StateError> {
    let file = saved::open(text)?;
    let stream = file.stream();
    if let (Some(given), Some(saved)) = (judge.options().protocol, stream.dialect)
        && given != saved
    {
        return Err(StateError::Mismatch(format!("it is {saved}, not {given}")));
    }
    let catalogs = &judge.reader.catalogs;
    let lenient = Options {
        protocol: stream.dialect,
        limits: NO_LIMITS,
        levels: Levels::lenient(),
        on_error: OnError::Reject,
        ..Options::default()
    };
    let mut reader = Judge::new(catalogs.clone(), lenient);
    let dialect = reader.dialect();
    let catalog_ids = catalogs.ids(dialect);
    for stored in file.surfaces() {
        let stored = stored?;
        let id = stored.list_in(reader.conversation(), &catalog_ids)?;
        read_components(&mut reader, dialect, &stored)?;
        finish(&mut reader, id, stored, &judge.options().limits)?;
    }
    reader.conversation().end_turn();
    judge.reader.stream = stream;
    judge.transaction.conversation = reader.transaction.conversation;
    judge.transaction.serial = reader.transaction.serial;
    judge.stream_before_turn = stream;
    Ok(Ledger::with(file.debts()?, file.withheld()?))
}

fn read_components(
    reader: &mut Judge,
    dialect: Dialect,
    stored: &StoredSurface<'_>,
) -> Result<(), StateError> {
    let id = serde_json::Value::from(stored.id()).to_string();
    let opening = dialect.components_opening(None, id.as_bytes());
    let mut components = stored.components().peekable();
    while components.peek().is_some() {
        let mut text = opening.clone();
        for component in components.by_ref() {
            text.extend_from_slice(component?.as_bytes());
            text.push(b',');
            if text.len() > BATCH {
                break;
            }
        }
        text.pop();
        text.extend_from_slice(b"]}}");
        let document = Document::parse(text, NO_LIMITS.nesting as usize);
        if !document
            .is_some_and(|document| reader.judge_whole(document.tape()) == Outcome::Accepted)
        {
            return Err(stored.unreadable());
        }
    }
    Ok(())
}

fn finish(
    reader: &mut Judge,
    id: SurfaceId,
    stored: StoredSurface<'_>,
    limits: &Limits,
) -> Result<(), StateError> {
    let conversation = reader.conversation();
    stored.fill(&mut conversation[id])?;
    conversation[id].recorder().hold_to(limits);
    conversation.tidy(id, &NO_LIMITS);
    Ok(())
}
