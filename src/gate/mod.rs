//! The gate: bytes in, events out.
//!
//! The `pipeline` feeds the framer, and lets the `judge` follow each message's tokens. The judge
//! pairs the protocol's reader, which says what the message does, with a `transaction`, which does
//! that to the conversation and runs the rules. When the message ends the transaction is committed
//! or rolled back, `locate` gives each finding its place, and the `outlet` hands on the events. If it
//! had an error, `closing` gives it to the `mender`, and the `ledger` keeps what is then owed.
//!
//! The events never depend on how the bytes were cut.

#[cfg(feature = "tools")]
mod by_catalog;
mod call;
mod closing;
#[cfg(all(test, feature = "tools"))]
mod declarations;
mod destination;
mod event;
mod history;
mod holes;
mod judge;
mod late;
mod ledger;
mod listener;
mod locate;
mod mender;
mod options;
mod outlet;
mod outside;
mod payment;
mod pieces;
mod pipeline;
mod places;
mod probe;
mod resends;
mod restore;
mod retry;
mod snapshot;
mod transaction;
mod turn;
#[cfg(feature = "cli")]
mod view;

pub use event::{Event, Message};
pub(crate) use history::History;
use judge::Judge;
pub use options::{OnError, Options};
pub use outside::ObserveError;
use pipeline::Pipeline;
pub(crate) use places::of_call;
pub(crate) use resends::Resends;
pub use snapshot::Snapshot;
pub(crate) use turn::Manner;
pub use turn::{Summary, Turn};
#[cfg(feature = "cli")]
pub(crate) use view::SurfaceView;

use crate::{
    carrier::{self, Decoded, Decoder, Ending, Stop},
    catalog::Catalogs,
    dialect::Dialect,
    fault::Debt,
    state::saved::{self, StateError},
};

/// A large push is read in slices of this size, so that it is never all copied and stays in the cache.
const SLICE: usize = 32 << 10;

/// Checks one conversation, as its text arrives.
///
/// ```
/// use emitgate::{Catalogs, Code, Event, Gate, Options};
///
/// let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
/// assert!(gate.push(br#"{"version":"v0.9","updateComponents":{"surfaceId":"do"#).is_empty());
///
/// // The fault comes with the token that makes it certain.
/// let [Event::Fault(fault)] = &gate.push(br#"ck","#)[..] else { panic!() };
/// assert_eq!(fault.code, Code::UnknownSurface);
///
/// let turn = gate.end_turn();
/// assert_eq!(turn.summary.rejected, 1);
/// ```
#[derive(Debug)]
pub struct Gate {
    /// Turns a vendor's stream into model text, which is all that the pipeline knows.
    decoder: Option<Box<Decoder>>,
    pipeline: Pipeline,
}

impl Gate {
    /// Starts a conversation with no surfaces.
    pub fn new(catalogs: &Catalogs, options: Options) -> Self {
        let decoder = |provider| {
            let decoder = Decoder::new(provider, catalogs.is_plain());
            Box::new(decoder.with_tool(options.tool.as_deref()))
        };
        Self {
            decoder: options.from.map(decoder),
            pipeline: Pipeline::new(Judge::new(catalogs.clone(), options)),
        }
    }

    /// The version of the protocol that was set, or that the stream has shown.
    pub fn dialect(&self) -> Option<Dialect> {
        self.pipeline.judge.reader.dialect()
    }

    /// Whether this turn reads no more, as after an error under [`Options::fail_fast`], so that the generation can be cancelled.
    pub fn has_stopped(&self) -> bool {
        self.pipeline.has_stopped()
    }

    /// Reads the next bytes of the model's answer, and gives what they make certain.
    ///
    /// The bytes may be cut anywhere, even inside a character: the faults and messages are the same.
    #[must_use = "the events hold the faults and the accepted messages"]
    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Event> {
        self.push_seeing(bytes, |_| {})
    }

    /// [`Gate::push`], which also shows the model's text to `see`.
    #[inline]
    pub(crate) fn push_seeing(&mut self, bytes: &[u8], mut see: impl FnMut(&[u8])) -> Vec<Event> {
        if bytes.len() > SLICE
            || self.decoder.is_some()
            || self.has_stopped()
            || self.pipeline.is_in_call()
        {
            return self.push_slices(bytes, &mut see);
        }
        see(bytes);
        self.pipeline.push_token(bytes)
    }

    /// The same, for any bytes in any state.
    #[inline(never)]
    pub(crate) fn push_slices(&mut self, bytes: &[u8], see: &mut dyn FnMut(&[u8])) -> Vec<Event> {
        for slice in bytes.chunks(SLICE) {
            if self.has_stopped() {
                break;
            }
            match &mut self.decoder {
                Some(decoder) => take_all(&mut self.pipeline, decoder.push(slice), see),
                None => {
                    see(slice);
                    self.pipeline.take(Decoded::Text(slice));
                }
            }
        }
        self.pipeline.take_events()
    }

    /// Reads a whole tool call, by its tool's name and the JSON text of its arguments, as it would one in a vendor's
    /// stream. A call that holds no UI gives nothing.
    ///
    /// ```
    /// # use emitgate::{Catalogs, Gate, Options};
    /// let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    /// let arguments = r#"{"surfaceId":"s","components":[{"id":"root","component":"Divider"}]}"#;
    /// assert_eq!(gate.push_call("render_a2ui", arguments).len(), 2);
    /// ```
    #[must_use = "the events hold the faults and the accepted messages"]
    pub fn push_call(&mut self, name: &str, arguments: &str) -> Vec<Event> {
        self.push_call_seeing(name, arguments, &Stop::default(), &mut |_| {})
    }

    /// Unless `stop` says that the call was finished, nothing may follow it but the end of the turn.
    pub(crate) fn push_call_seeing(
        &mut self,
        name: &str,
        arguments: &str,
        stop: &Stop,
        see: &mut dyn FnMut(&[u8]),
    ) -> Vec<Event> {
        let pipeline = &mut self.pipeline;
        let tool = pipeline.judge.options().tool.as_deref();
        let ending = carrier::decode_call(
            name,
            arguments,
            !pipeline.judge.is_a2ui(),
            tool,
            stop.clone(),
        );
        if !ending.text.is_empty() && pipeline.has_begun() {
            take_all(pipeline, b"\n", see);
        }
        take_all(pipeline, &ending.text, see);
        if ending.stop != *stop {
            pipeline.unread_call.get_or_insert(ending.stop);
        }
        pipeline.form.tool = ending.tool.or(pipeline.form.tool.take());
        pipeline.take_events()
    }

    /// Says that the text from here on is the arguments of the render tool, or no longer is.
    #[cfg(feature = "cli")]
    pub(crate) fn set_in_call(&mut self, is_in_call: bool) -> Vec<Event> {
        self.pipeline.take(Decoded::InCall(is_in_call));
        self.pipeline.take_events()
    }

    /// Closes one model answer. The surfaces stay for the next, whose offsets start again at 0.
    #[must_use = "the turn holds the last faults and the summary"]
    pub fn end_turn(&mut self) -> Turn {
        self.end_turn_with(Stop::default())
    }

    /// [`Gate::end_turn`], for a caller who knows why the answer ended. If it was cut, refused or
    /// failed, that is the fault, and what it left unfinished is not. Under [`Options::from`] the
    /// vendor's word counts.
    #[must_use = "the turn holds the last faults and the summary"]
    pub fn end_turn_with(&mut self, stop: Stop) -> Turn {
        self.end_turn_seeing(stop, &mut |_| {})
    }

    /// [`Gate::end_turn_with`], which shows `see` the last of the model's text.
    pub(crate) fn end_turn_seeing(&mut self, stop: Stop, see: &mut dyn FnMut(&[u8])) -> Turn {
        let Some(decoder) = &mut self.decoder else {
            return self.pipeline.end_turn(stop);
        };
        let Ending { text, stop, tool } = decoder.end();
        take_all(&mut self.pipeline, &text, see);
        self.set_tool(tool);
        let turn = self.pipeline.end_turn(stop);
        self.remind_decoder();
        turn
    }

    fn remind_decoder(&mut self) {
        if let Some(mut decoder) = self.decoder.take() {
            decoder.recall(|| self.surfaces());
            self.decoder = Some(decoder);
        }
    }

    /// Says which tool's arguments held this turn's messages, if any did.
    pub(crate) fn set_tool(&mut self, tool: Option<String>) {
        if tool.is_some() || self.pipeline.outlet.summary.messages > 0 {
            self.pipeline.form.tool = tool;
        }
    }

    /// What the model must still send for the screen to be the one that it meant.
    pub fn owed(&self) -> &[Debt] {
        &self.pipeline.outlet.ledger.debts
    }

    /// The conversation so far, as versioned JSON for [`Gate::restore`]. It holds the surfaces' data.
    ///
    /// # Errors
    /// If text has been pushed since the last turn ended.
    pub fn save(&self) -> Result<String, StateError> {
        if self.pipeline.has_begun() {
            return Err(StateError::InTurn);
        }
        let judge = &self.pipeline.judge;
        let catalog_ids = judge.reader.catalogs.ids(judge.dialect());
        saved::save(
            &judge.transaction.conversation,
            judge.reader.stream,
            &catalog_ids,
            &self.pipeline.outlet.ledger.debts,
            &self.pipeline.outlet.ledger.withheld,
        )
    }

    /// Takes up a conversation that [`Gate::save`] gave.
    ///
    /// # Errors
    /// If the text is damaged or from a later release, or needs a catalog that is not loaded.
    pub fn restore(
        catalogs: &Catalogs,
        options: Options,
        saved: impl AsRef<[u8]>,
    ) -> Result<Self, StateError> {
        let mut gate = Self::new(catalogs, options);
        gate.pipeline.outlet.ledger = restore::restore(&mut gate.pipeline.judge, saved.as_ref())?;
        gate.remind_decoder();
        Ok(gate)
    }
}

/// Gives the pipeline what a decoder has given, and shows its text to `see`.
fn take_all(pipeline: &mut Pipeline, text: &[u8], see: &mut dyn FnMut(&[u8])) {
    for decoded in carrier::decoded(text) {
        if let Decoded::Text(text) = decoded {
            see(text);
        }
        pipeline.take(decoded);
    }
}
