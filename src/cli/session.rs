//! One conversation from one source, through a gate and into a report.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use super::settings::Settings;
use crate::{
    Code, Event, Fault, Gate, Options, Stop, Summary,
    tools::recording::{Cue, Cutting},
    tools::report::{
        Format, Moment, Printer,
        tally::Score,
        timeline::{Happening, Timeline},
    },
};

/// The most pictures of the screen that are kept for one turn, besides the last.
const MAX_SCREENS: usize = 200;

/// How a source is played, and what is made of it.
#[derive(Clone, Copy)]
pub struct Manner {
    pub format: Format,
    pub cutting: Cutting,
    /// Tell when things happened.
    pub timed: bool,
    /// Keep all that a page shows.
    pub for_page: bool,
    /// Tokens a second, for text that has no times.
    pub rate: f64,
    /// Keep the recorded pace, this many times as fast.
    pub speed: Option<f64>,
    /// Write the accepted messages to standard output.
    pub emit: bool,
}

impl Manner {
    pub fn checking(format: Format) -> Self {
        Self {
            format,
            cutting: Cutting::AsRead,
            timed: false,
            for_page: false,
            rate: 50.0,
            speed: None,
            emit: false,
        }
    }

    fn has_timeline(&self) -> bool {
        self.for_page || (self.timed && self.format == Format::Text)
    }
}

pub struct Session<'a> {
    manner: Manner,
    source: &'a str,
    gate: Gate,
    pub printer: Printer<'a>,
    out: &'a mut dyn Write,
    turn: u64,
    began: Option<Instant>,
    chunks: usize,
    ms: f64,
    timeline: Timeline,
    screens: usize,
    has_painted: bool,
    /// A turn of prose is a fault only if the whole conversation has no message.
    silence: Option<Fault>,
    pub turns: Vec<Timeline>,
    pub summary: Summary,
    pub score: Score,
}

impl<'a> Session<'a> {
    pub fn new(
        settings: &Settings,
        manner: Manner,
        source: &'a str,
        out: &'a mut dyn Write,
    ) -> Self {
        let faults_only = !(manner.has_timeline() || manner.emit);
        let options = Options {
            from: None,
            require_messages: true,
            faults_only,
            ..settings.options.clone()
        };
        let (gate, printer) = (
            Gate::new(&settings.catalogs, options),
            Printer::new(manner.format, source),
        );
        let (began, chunks, ms, timeline, screens, has_painted, silence, turns, summary, score) =
            Default::default();
        Self {
            manner,
            source,
            gate,
            printer,
            out,
            turn: 1,
            began,
            chunks,
            ms,
            timeline,
            screens,
            has_painted,
            silence,
            turns,
            summary,
            score,
        }
    }

    /// Tells whether more of the turn is wanted.
    pub fn watch(&mut self, cue: Cue<'_>) -> anyhow::Result<bool> {
        match cue {
            Cue::Chunk(text, ms) => self.chunk(text, ms)?,
            Cue::End(stop) => self.end_turn(stop)?,
        }
        Ok(!self.gate.has_stopped())
    }

    fn chunk(&mut self, text: &[u8], ms: Option<f64>) -> io::Result<()> {
        if self.chunks == 0 && self.turn > 1 {
            self.printer.next_turn();
        }
        self.chunks += 1;
        self.ms = ms.unwrap_or(self.chunks as f64 * 1000.0 / self.manner.rate);
        if let Some(due) = self
            .manner
            .speed
            .and_then(|speed| Duration::try_from_secs_f64(self.ms / 1000.0 / speed).ok())
        {
            std::thread::sleep(
                due.saturating_sub(self.began.get_or_insert_with(Instant::now).elapsed()),
            );
        }
        self.printer.see(text);
        self.printer.is_verbatim &= ms.is_none();
        if self.manner.has_timeline() {
            self.timeline.assumed = ms.is_none();
            self.timeline
                .chunks
                .push((text.len() as u32, self.ms as u32));
            self.timeline
                .text
                .extend_from_slice(if self.manner.for_page { text } else { b"" });
        }
        let events = self.gate.push(text);
        self.take(events)
    }

    fn take(&mut self, events: Vec<Event>) -> io::Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        for event in &events {
            match event {
                Event::Fault(fault) => self.fault(fault)?,
                Event::Message(message) => {
                    if self.manner.emit {
                        writeln!(io::stdout(), "{message}")?;
                    }
                    self.note(|_| Happening::accepted(message));
                }
                Event::Text(_) => {}
            }
        }
        if events
            .iter()
            .any(|event| matches!(event, Event::Message(_)))
        {
            if !self.has_painted && self.gate.can_paint() {
                self.has_painted = true;
                self.note(|_| Happening::Paint(()));
            }
            self.screens += 1;
            self.picture(self.screens <= MAX_SCREENS);
        }
        self.out.flush()
    }

    fn note(&mut self, happening: impl FnOnce(&Gate) -> Happening) {
        if self.manner.has_timeline() {
            self.timeline
                .happenings
                .push((self.chunks, happening(&self.gate)));
        }
    }

    fn picture(&mut self, is_due: bool) {
        if self.manner.for_page && is_due {
            self.note(|gate| Happening::Screen(gate.view()));
        }
    }

    fn fault(&mut self, fault: &Fault) -> io::Result<()> {
        self.score.add(fault);
        self.summary.count_fault(fault);
        self.note(|_| Happening::Fault(Box::new(fault.clone())));
        let timed = self.manner.timed;
        let (chunk, time) = timed
            .then_some((self.chunks, self.ms.round() / 1000.0))
            .unzip();
        let moment = Moment {
            turn: Some(self.turn).filter(|&turn| turn > 1),
            chunk,
            time,
        };
        if timed && self.manner.format == Format::Text {
            Ok(())
        } else {
            self.printer.fault(self.out, fault, moment)
        }
    }

    fn end_turn(&mut self, stop: Stop) -> io::Result<()> {
        let mut turn = self.gate.end_turn_with(stop);
        let is_silence = |event: &mut Event| matches!(event, Event::Fault(fault) if fault.code == Code::NoMessages);
        if let Some(Event::Fault(fault)) = turn.events.extract_if(.., is_silence).last() {
            self.silence = Some(fault);
        }
        self.take(turn.events)?;
        self.picture(self.screens > MAX_SCREENS);
        let Summary {
            messages,
            accepted,
            rejected,
            blank_surfaces,
            ..
        } = turn.summary;
        self.summary.messages += messages;
        self.summary.accepted += accepted;
        self.summary.rejected += rejected;
        self.summary.blank_surfaces = blank_surfaces;
        self.turns.push(std::mem::take(&mut self.timeline));
        (self.turn, self.chunks, self.screens, self.began) = (self.turn + 1, 0, 0, None);
        self.picture(true);
        Ok(())
    }

    pub fn finish(&mut self) -> io::Result<()> {
        if let Some(fault) = self.silence.take().filter(|_| self.summary.messages == 0) {
            self.timeline = self.turns.pop().unwrap_or_default();
            (self.turn, self.chunks) = (self.turn - 1, self.timeline.chunks.len());
            self.fault(&fault)?;
            self.turns.push(std::mem::take(&mut self.timeline));
        }
        if self.manner.timed && self.manner.format == Format::Text {
            (1..)
                .zip(&self.turns)
                .try_for_each(|(turn, timeline)| timeline.write(self.out, self.source, turn))?;
        }
        self.printer.summary(self.out, &self.summary)
    }
}
