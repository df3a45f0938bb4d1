//! `guard --state`: a conversation that keeps up with the renderer, however the turn ends.
//!
//! The state file is replaced whole when a turn ends. Until then, each message is added to a journal beside it before
//! it is forwarded. If the turn is broken off, the journal is played into the state: at once if the process lives to do
//! it, and otherwise by the next guard.
//!
//! The journal is also the lock, since a lock on the state file would go with the file that is replaced.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, ensure};
use same_file::Handle;
use sha2::{Digest, Sha256};

use super::{files, sources};
use crate::{Catalogs, Gate, Message, OnError, Options, Settings, Stop};

/// A journal starts with the SHA-256 of the state that it goes on from.
const HEADER_BYTES: u64 = 32;

/// A state file that this process has to itself, until this is dropped.
pub struct StateFile(Arc<Mutex<Option<Held>>>);

struct Held {
    path: PathBuf,
    journal: File,
    journal_path: PathBuf,
    catalogs: Catalogs,
    options: Options,
}

impl StateFile {
    /// Waits for any other guard that has the file.
    pub fn lock(path: &Path, settings: &Settings) -> anyhow::Result<Self> {
        ensure!(
            !path.exists() || path.is_file(),
            "{} is not a regular file",
            path.display()
        );
        let target = files::target(path)?;
        let name = OsString::from_iter([
            ".".as_ref(),
            target.file_name().unwrap_or_default(),
            ".journal".as_ref(),
        ]);
        let journal_path = target.with_file_name(name);
        let journal =
            lock(&journal_path, path).with_context(|| format!("cannot lock {}", path.display()))?;
        let held = Held {
            path: path.to_owned(),
            journal,
            journal_path,
            catalogs: settings.catalogs.clone(),
            options: settings.options.clone(),
        };
        let state = Self(Arc::new(Mutex::new(Some(held))));
        #[cfg(unix)]
        state.catch_up_on_signals()?;
        Ok(state)
    }

    /// Gives the gate for the next turn.
    pub fn begin_turn(&self) -> anyhow::Result<Gate> {
        self.with(|held| {
            if held.path.exists() {
                held.catch_up()?;
            } else {
                // With the file there from the start, removing it always starts a new conversation.
                held.save(&Gate::new(&held.catalogs, held.options.clone()))?;
            }
            let saved = held.read()?;
            let gate = held.restore(&saved, held.options.clone())?;
            held.start_journal(&saved)
                .with_context(|| files::cannot_write(&held.journal_path))?;
            Ok(gate)
        })
    }

    /// Notes a message, and has `send` forward it. The note is taken back if that fails.
    pub fn forward(
        &self,
        message: &Message,
        send: impl FnOnce() -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let length = self.with(|held| Ok(held.journal.stream_position()?))?;
        let noted = self.with(|held| {
            let line = [message.as_str(), "\n"].concat();
            held.journal
                .write_all(line.as_bytes())
                .with_context(|| files::cannot_write(&held.journal_path))
        });
        // A renderer that does not read can block this, so a signal must not have to wait for it.
        let sent = noted.and_then(|()| send());
        if sent.is_err() {
            self.with(|held| Ok(held.journal.set_len(length)?))?;
        }
        sent
    }

    /// Saves a turn that has ended.
    pub fn save(&self, gate: &Gate) -> anyhow::Result<()> {
        self.with(|held| held.save(gate))
    }

    /// Saves what was forwarded of a turn that was broken off.
    pub fn catch_up(&self) -> anyhow::Result<()> {
        self.with(Held::catch_up)
    }

    fn with<T>(&self, act: impl FnOnce(&mut Held) -> anyhow::Result<T>) -> anyhow::Result<T> {
        act(enter(&self.0)
            .as_mut()
            .context("the state file has been given up")?)
    }

    #[cfg(unix)]
    fn catch_up_on_signals(&self) -> io::Result<()> {
        use signal_hook::consts::{SIGINT, SIGTERM};

        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
        let shared = Arc::clone(&self.0);
        std::thread::Builder::new().spawn(move || {
            let Some(signal) = signals.forever().next() else {
                return;
            };
            // The mutex is kept until the process is gone, so that nothing more is forwarded.
            let mut held = enter(&shared);
            if let Some(Err(error)) = held.take().map(|mut held| held.catch_up()) {
                super::complain(&error);
            }
            _ = signal_hook::low_level::emulate_default_handler(signal);
        })?;
        Ok(())
    }
}

impl Drop for StateFile {
    fn drop(&mut self) {
        enter(&self.0).take();
    }
}

fn enter(shared: &Mutex<Option<Held>>) -> MutexGuard<'_, Option<Held>> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens and locks a journal. Its last holder may have removed it meanwhile, and then the lock is on nothing.
fn lock(journal: &Path, state: &Path) -> io::Result<File> {
    loop {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(journal)?;
        file.lock()?;
        if Handle::from_path(journal).ok() == Some(Handle::from_file(file.try_clone()?)?) {
            // It holds the same data as the state, so it is no more public.
            if let Ok(state) = fs::metadata(state).map(|state| state.permissions())
                && !state.readonly()
            {
                _ = file.set_permissions(state);
            }
            return Ok(file);
        }
    }
}

impl Held {
    fn read(&self) -> anyhow::Result<Vec<u8>> {
        // Saved text has escapes and keys that the gate's own measure of its state does not count.
        let limit = self
            .options
            .limits
            .state_bytes
            .saturating_mul(2)
            .saturating_add(1 << 20);
        let read = || {
            let file = File::open(&self.path)?;
            ensure!(
                file.metadata()?.len() <= limit,
                "it has more than the {limit} bytes that state-bytes allows"
            );
            let mut saved = Vec::new();
            file.take(limit).read_to_end(&mut saved)?;
            Ok(saved)
        };
        read().with_context(|| format!("cannot read {}", self.path.display()))
    }

    fn restore(&self, saved: &[u8], options: Options) -> anyhow::Result<Gate> {
        Gate::restore(&self.catalogs, options, saved)
            .with_context(|| self.path.display().to_string())
    }

    fn save(&mut self, gate: &Gate) -> anyhow::Result<()> {
        files::replace(&self.path, |file| Ok(writeln!(file, "{}", gate.save()?)?))?;
        Ok(self.journal.set_len(0)?)
    }

    fn start_journal(&mut self, saved: &[u8]) -> io::Result<()> {
        self.journal.set_len(0)?;
        self.journal.rewind()?;
        self.journal.write_all(&Sha256::digest(saved))
    }

    fn has_messages(&self) -> io::Result<bool> {
        Ok(self.journal.metadata()?.len() > HEADER_BYTES)
    }

    /// Plays the journal into the state, unless the state has been replaced since the journal began.
    fn catch_up(&mut self) -> anyhow::Result<()> {
        if !self.has_messages()? {
            return Ok(());
        }
        let saved = self.read()?;
        let mut header = [0; HEADER_BYTES as usize];
        self.journal.rewind()?;
        self.journal.read_exact(&mut header)?;
        if header[..] != Sha256::digest(&saved)[..] {
            return Ok(self.journal.set_len(0)?);
        }
        let options = Options {
            faults_only: true,
            fail_fast: false,
            progressive: false,
            repair: false,
            // The renderer has had these messages and no others.
            on_error: OnError::Reject,
            ..self.options.clone()
        };
        let mut gate = self.restore(&saved, options)?;
        let mut buffer = vec![0; sources::BUFFER];
        while let length @ 1.. = self.journal.read(&mut buffer)? {
            _ = gate.push(&buffer[..length]);
        }
        _ = gate.end_turn_with(Stop::Cut("the guard was stopped".to_owned()));
        self.save(&gate)
    }
}

/// A journal with messages that could not be saved stays for the next guard.
impl Drop for Held {
    fn drop(&mut self) {
        if self.has_messages().is_ok_and(|has_messages| !has_messages) {
            _ = fs::remove_file(&self.journal_path);
        }
    }
}
