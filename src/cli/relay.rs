//! `emitgate guard --from ag-ui --to ag-ui`

use std::io::{self, Write};

use super::{
    Outcome,
    sources::{self, Source},
};
use crate::{
    AgUiGuard, Provider, Relayed, Settings,
    carrier::{Piece, Wire},
    tools::report::{Moment, Printer},
};

/// Guards the events on standard input, and writes them as server-sent events.
pub fn run(settings: Settings, mut printer: Printer<'_>) -> anyhow::Result<Outcome> {
    anyhow::ensure!(
        settings.options.from == Some(Provider::AgUi),
        "--to ag-ui needs --from ag-ui"
    );
    let mut guard = AgUiGuard::new(&settings.catalogs, settings.options);
    let mut wire = Wire::new(false);
    let mut errors = 0;
    // Tells whether the reader is still there.
    let mut write = |relayed: Vec<Relayed>| {
        let mut events = String::new();
        for item in relayed {
            match item {
                Relayed::Event(event) => {
                    events += &format!("data: {}\n\n", event.replace(['\r', '\n'], ""))
                }
                Relayed::Fault(fault) => {
                    errors += u64::from(fault.is_error());
                    _ = printer.fault(&mut anstream::stderr(), &fault, Moment::default());
                }
            }
        }
        match io::stdout().write_all(events.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            written => written.map(|()| true),
        }
    };
    Source::Stdin.read(&mut vec![0; sources::BUFFER], |bytes| {
        let mut relayed = Vec::new();
        wire.push(bytes, &mut |piece| relayed.extend(take(&mut guard, piece)));
        Ok(write(relayed)?)
    })?;
    let mut relayed = Vec::new();
    wire.end(&mut |piece| relayed.extend(take(&mut guard, piece)));
    relayed.extend(guard.end());
    write(relayed)?;
    Ok(Outcome::of(errors))
}

/// The guard reports whatever is no event.
fn take(guard: &mut AgUiGuard, piece: Piece<'_>) -> Vec<Relayed> {
    let text = match piece {
        Piece::Event(event) => event.raw(),
        Piece::Data(text) if matches!(text.trim_ascii(), b"" | b"[DONE]") => return Vec::new(),
        Piece::Data(text) | Piece::Error(text) | Piece::Other(text) => text,
        Piece::TooLong => b"",
    };
    guard.push(&String::from_utf8_lossy(text))
}
