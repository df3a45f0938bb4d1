//! One conversation from one source, through a gate and into a report.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use crate::{
    Code, Event, Fault, Gate, Options, Settings, Summary, Turn,
    tools::driver::Watcher,
    tools::feed::Cutting,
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

    /// A gate that gives no more than this manner needs.
    pub fn gate(&self, settings: &Settings) -> Gate {
        let options = Options {
            from: None,
            require_messages: true,
            faults_only: !(self.has_timeline() || self.emit),
            ..settings.options.clone()
        };
        Gate::new(&settings.catalogs, options)
    }

    fn has_timeline(&self) -> bool {
        self.for_page || (self.timed && self.format == Format::Text)
    }
}

pub struct Session<'a> {
    manner: Manner,
    source: &'a str,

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

impl Watcher for Session<'_> {
    fn text(&mut self, text: &[u8], ms: Option<f64>) -> anyhow::Result<()> {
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
            if self.manner.for_page {
                self.timeline.text.extend_from_slice(text);
            }
        }
        Ok(())
    }

    fn events(&mut self, gate: &Gate, events: &[Event]) -> anyhow::Result<()> {
        let mut has_message = false;
        for event in events {
            match event {
                Event::Fault(fault) => self.fault(fault)?,
                Event::Message(message) => {
                    if self.manner.emit {
                        writeln!(io::stdout(), "{message}")?;
                    }
                    self.note(|| Happening::accepted(message));
                    has_message = true;
                }
                Event::Text(_) => {}
            }
        }
        if has_message {
            if !self.has_painted && gate.can_paint() {
                self.has_painted = true;
                self.note(|| Happening::Paint(()));
            }
            self.screens += 1;
            if self.screens <= MAX_SCREENS {
                self.picture(gate);
            }
        }
        Ok(self.out.flush()?)
    }

    fn end(&mut self, gate: &Gate, mut turn: Turn) -> anyhow::Result<()> {
        let is_silence = |event: &mut Event| matches!(event, Event::Fault(fault) if fault.code == Code::NoMessages);
        if let Some(Event::Fault(fault)) = turn.events.extract_if(.., is_silence).last() {
            self.silence = Some(fault);
        }
        if !turn.events.is_empty() {
            self.events(gate, &turn.events)?;
        }
        if self.screens > MAX_SCREENS {
            self.picture(gate);
        }
        self.summary.messages += turn.summary.messages;
        self.summary.accepted += turn.summary.accepted;
        self.summary.salvaged += turn.summary.salvaged;
        self.summary.rejected += turn.summary.rejected;
        self.summary.blank_surfaces = turn.summary.blank_surfaces;
        self.turns.push(std::mem::take(&mut self.timeline));
        self.turn += 1;
        self.chunks = 0;
        self.screens = 0;
        self.began = None;
        self.picture(gate);
        Ok(())
    }
}

impl<'a> Session<'a> {
    pub fn new(manner: Manner, source: &'a str, out: &'a mut dyn Write) -> Self {
        Self {
            manner,
            source,
            printer: Printer::new(manner.format, source),
            out,
            turn: 1,
            began: None,
            chunks: 0,
            ms: 0.0,
            timeline: Timeline::default(),
            screens: 0,
            has_painted: false,
            silence: None,
            turns: Vec::new(),
            summary: Summary::default(),
            score: Score::default(),
        }
    }

    fn note(&mut self, happening: impl FnOnce() -> Happening) {
        if self.manner.has_timeline() {
            self.timeline.happenings.push((self.chunks, happening()));
        }
    }

    fn picture(&mut self, gate: &Gate) {
        if self.manner.for_page {
            self.note(|| Happening::Screen(gate.view()));
        }
    }

    fn fault(&mut self, fault: &Fault) -> io::Result<()> {
        self.score.add(fault);
        self.summary.count_fault(fault);
        self.note(|| Happening::Fault(Box::new(fault.clone())));
        let mut moment = Moment::default();
        if self.turn > 1 {
            moment.turn = Some(self.turn);
        }
        if self.manner.timed {
            if self.manner.format == Format::Text {
                // The timeline shows it.
                return Ok(());
            }
            moment.chunk = Some(self.chunks);
            moment.time = Some(self.ms.round() / 1000.0);
        }
        self.printer.fault(self.out, fault, moment)
    }

    pub fn finish(&mut self) -> io::Result<()> {
        if let Some(fault) = self.silence.take().filter(|_| self.summary.messages == 0) {
            self.timeline = self.turns.pop().unwrap_or_default();
            self.turn -= 1;
            self.chunks = self.timeline.chunks.len();
            self.fault(&fault)?;
            self.turns.push(std::mem::take(&mut self.timeline));
        }
        if self.manner.timed && self.manner.format == Format::Text {
            for (turn, timeline) in (1..).zip(&self.turns) {
                timeline.write(self.out, self.source, turn)?;
            }
        }
        self.printer.summary(self.out, &self.summary)
    }
}
