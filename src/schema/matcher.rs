//! Walks a tape and its shapes together.
//!
//! [`Matcher::run`] goes as far as the tokens allow and can be called again when there are more. At a union it looks
//! ahead for the key that decides, waiting if that has not come, and then reads the object once from its start. It
//! tells the host how far it looked, so that a fault is dated by the token that made it certain whether or not more
//! had arrived by then.

use std::ops::{ControlFlow, Range};

use super::{Check, Choice, Hosted, Object, Shape, Shapes, Slot, Table, Tag};
use crate::json::{Index, Kind, Tape, Token};

/// `Break` stops the run: the matcher needs more tokens, or the host wants it back.
pub type Flow<T = ()> = ControlFlow<(), T>;

/// How a value fails its schema.
#[derive(Debug, Clone, Copy)]
pub enum Broken<'a> {
    Kind(&'a Shape),
    /// A string that is not among the shape's names.
    Name(&'a Shape),
    /// A key that the table does not allow.
    Key(&'a Table),
    /// A required key is absent.
    Missing(&'a str),
    /// The constant that picks a branch of this choice picks none.
    Branch(&'a Choice),
    /// The array holds more items than this.
    MaxItems(u64),
    Check(&'a Check),
}

#[derive(Debug, Clone, Copy)]
pub struct Violation<'a> {
    /// The key or value at fault.
    pub token: Index,
    /// The token that makes it certain.
    pub known: Index,
    pub broken: Broken<'a>,
    /// The tags of the value's slot.
    pub tag: Tag,
    /// The containers around the token, outermost first. For a fault found at a container's end, that is the last.
    pub frames: &'a [Frame],
}

/// Whoever runs the matcher. Only [`Host::violation`] is needed for a plain verdict.
pub trait Host {
    /// The tags that reach everything inside the value that has them.
    const INHERITED: Tag = Tag::NONE;
    /// The tags that reach the items of an array that has them.
    const TO_ITEMS: Tag = Tag::NONE;

    /// The tags for which [`Host::string`] and [`Host::close`] are called.
    fn interest(&self) -> Tag {
        Tag::NONE
    }

    fn violation(&mut self, violation: Violation<'_>) -> Flow;

    /// Nothing reported from now on was certain before this token.
    fn looked_ahead(&mut self, _token: Index) {}

    /// Picks the rule for an object, or breaks to wait. `scan` starts at the first key and is kept between calls.
    fn choose(&mut self, hosted: Hosted, _object: Index, _scan: &mut Index) -> Flow<Object> {
        Flow::Continue(hosted.usual)
    }

    /// A valid string, with the tags of its slot and those of the container that it is in.
    fn string(&mut self, _token: Index, _tag: Tag, _outer: Tag) -> Flow {
        Flow::Continue(())
    }

    /// An allowed key that is watched, or that the table does not declare.
    fn key(&mut self, _key: Index, _table: &Table, _declared: bool) {}

    /// Tokens inside a value that the schema says nothing about.
    fn free(&mut self, _tokens: Range<Index>, _tag: Tag) {}

    /// An object has closed, with the tags of its table and those of its slot.
    fn close(&mut self, _object: Index, _table: Tag, _slot: Tag) {}
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rule {
    Table(u32),
    List(u32),
    Free,
}

/// An open container.
#[derive(Debug, Clone, Copy)]
pub struct Frame {
    pub open: Index,
    rule: Rule,
    /// Items so far, or required members so far.
    count: u32,
    /// Its slot, with the tags that it has inherited.
    pub slot: Slot,
    /// The matcher's count of violations when it opened.
    violations: u32,
}

impl Frame {
    pub fn table<'a>(&self, shapes: &'a Shapes) -> Option<&'a Table> {
        if let Rule::Table(id) = self.rule { Some(shapes.table(id)) } else { None }
    }
}

#[derive(Debug, Default)]
pub struct Matcher {
    /// The next token to read.
    cursor: Index,
    frames: Vec<Frame>,
    /// The slot of the value at the cursor, if its key has been read.
    pending: Option<Slot>,
    /// For the object at the cursor: the rule that it has been narrowed to, and the next key to look at.
    choosing: Option<(Object, Index)>,
    violations: u32,
}

impl Matcher {
    /// Makes ready to match the value at a token.
    #[inline]
    pub fn start(&mut self, slot: Slot, token: Index) {
        self.frames.clear();
        (self.cursor, self.pending, self.choosing, self.violations) = (token, Some(slot), None, 0);
    }

    /// Goes back to the start of an object that is still open.
    pub fn redo(&mut self, object: Index) {
        if let Some(depth) = self.frames.iter().position(|frame| frame.open == object) {
            (self.cursor, self.pending, self.choosing) = (object, Some(self.frames[depth].slot), None);
            self.frames.truncate(depth);
        }
    }

    #[inline]
    pub fn run<H: Host>(&mut self, shapes: &Shapes, tape: Tape<'_>, host: &mut H) -> Flow {
        let interest = host.interest();
        let mut run = Run { matcher: self, shapes, tape, host, interest };
        if let Some(slot) = run.matcher.pending.take() {
            let outer = run.matcher.frames.last().map_or(Tag::NONE, |frame| frame.slot.tag);
            run.matcher.cursor = run.value(run.matcher.cursor, slot, outer)?.unwrap_or(run.matcher.cursor);
        }
        while let Some(&frame) = run.matcher.frames.last() {
            match frame.rule {
                Rule::Table(id) => run.members(shapes.table(id), frame)?,
                Rule::List(id) => run.items(id, frame)?,
                Rule::Free => run.pass_over(frame)?,
            }
        }
        Flow::Continue(())
    }
}

/// Whether the object at a token breaks a rule within the tokens that the tape has.
pub fn fails(shapes: &Shapes, tape: Tape<'_>, slot: Slot, token: Index) -> bool {
    struct Verdict(bool);
    impl Host for Verdict {
        fn violation(&mut self, _: Violation<'_>) -> Flow {
            self.0 = true;
            Flow::Break(())
        }
    }
    let (mut matcher, mut verdict) = (Matcher::default(), Verdict(false));
    matcher.start(slot, token);
    _ = matcher.run(shapes, tape, &mut verdict);
    verdict.0
}

/// One call of [`Matcher::run`].
struct Run<'a, H> {
    matcher: &'a mut Matcher,
    shapes: &'a Shapes,
    tape: Tape<'a>,
    host: &'a mut H,
    interest: Tag,
}

impl<'a, H: Host> Run<'a, H> {
    /// Reads members until the object closes or another container opens.
    #[inline(always)]
    fn members(&mut self, table: &'a Table, frame: Frame) -> Flow {
        let (tape, interest) = (self.tape, self.interest);
        let (mut at, mut count) = (self.matcher.cursor, frame.count);
        loop {
            // Scalars that need nothing more than their type are passed over without leaving this loop.
            let mut found = None;
            while let Some(&[key, value]) = tape.tokens.get(at as usize..at as usize + 2)
                && key.kind == Kind::Key
            {
                found = table.members.find_token(tape.text, key);
                let Some(slot) = found.filter(|slot| {
                    slot.passing.has(value.kind) && !(slot.forbidden | slot.watched) && !slot.tag.has(interest)
                }) else {
                    break;
                };
                (at, count, found) = (at + 2, count + u32::from(slot.required), None);
            }
            let kind = tape.kind(at);
            if kind == Some(Kind::Close) {
                if count != table.required || !table.checks.is_empty() {
                    self.check_object(table, Frame { count, ..frame }, at)?;
                }
                self.close(frame, table.tag, at + 1);
                return Flow::Continue(());
            }
            let slot = match kind.map(|_| found.or_else(|| table.members.find(tape, at))) {
                None => {
                    self.set_count(count);
                    return self.wait(at, None);
                }
                Some(Some(slot)) if !(slot.forbidden | slot.watched) => *slot,
                Some(declared) => self.unusual_key(table, at, declared.copied(), frame)?,
            };
            count += u32::from(slot.required);
            self.set_count(count);
            match self.value(at + 1, slot, frame.slot.tag)? {
                Some(next) => at = next,
                None => return Flow::Continue(()),
            }
        }
    }

    #[inline(always)]
    fn set_count(&mut self, count: u32) {
        if let Some(frame) = self.matcher.frames.last_mut() {
            frame.count = count;
        }
    }

    /// Reads items until the array closes or another container opens.
    #[inline(always)]
    fn items(&mut self, id: u32, frame: Frame) -> Flow {
        let list = &self.shapes.lists[id as usize];
        let (mut at, mut count) = (self.matcher.cursor, frame.count);
        loop {
            let Some(token) = self.tape.get(at) else { return self.wait(at, None) };
            if token.kind == Kind::Close {
                for check in &list.checks {
                    self.check_container(check, frame, count, at)?;
                }
                self.matcher.frames.pop();
                self.matcher.cursor = at + 1;
                return Flow::Continue(());
            }
            let mut slot = *list.prefix.get(count as usize).unwrap_or(&list.rest);
            if u64::from(count) >= list.max_items {
                slot = self.shapes.slot(Shapes::ANY);
                if u64::from(count) == list.max_items {
                    self.report(frame.open, at, Broken::MaxItems(list.max_items), frame.slot.tag)?;
                }
            }
            slot.tag |= frame.slot.tag & H::TO_ITEMS;
            count += 1;
            self.set_count(count);
            match self.value(at, slot, frame.slot.tag)? {
                Some(next) => at = next,
                None => return Flow::Continue(()),
            }
        }
    }

    /// Goes to the end of a container that nothing is asked of.
    fn pass_over(&mut self, frame: Frame) -> Flow {
        let Token { next, kind, .. } = self.tape.token(frame.open);
        let end = next.min(self.tape.len());
        self.host.free(self.matcher.cursor..end, frame.slot.tag);
        if next > end {
            return self.wait(end, None);
        }
        let slot = if kind == Kind::Object { frame.slot } else { Slot::default() };
        self.close(Frame { slot, ..frame }, Tag::NONE, end);
        Flow::Continue(())
    }

    #[inline(always)]
    fn wait<T>(&mut self, at: Index, slot: Option<Slot>) -> Flow<T> {
        (self.matcher.cursor, self.matcher.pending) = (at, slot);
        Flow::Break(())
    }

    #[inline(always)]
    fn close(&mut self, frame: Frame, table: Tag, next: Index) {
        self.matcher.frames.pop();
        self.matcher.cursor = next;
        if (table | frame.slot.tag).has(self.interest) {
            self.host.close(frame.open, table, frame.slot.tag);
        }
    }

    /// Matches a scalar and gives the token after it, or opens a container and gives `None`.
    #[inline(always)]
    fn value(&mut self, at: Index, slot: Slot, outer: Tag) -> Flow<Option<Index>> {
        let Some(kind) = self.tape.kind(at) else { return self.wait(at, Some(slot)) };
        if !slot.passing.has(kind) {
            if kind.is_container() {
                self.open(at, kind, Slot { tag: slot.tag | (outer & H::INHERITED), ..slot })?;
                return Flow::Continue(None);
            }
            if !self.scalar(at, kind, slot)? {
                return Flow::Continue(Some(at + 1));
            }
        }
        if kind == Kind::String && slot.tag.has(self.interest) {
            self.host.string(at, slot.tag, outer)?;
        }
        Flow::Continue(Some(at + 1))
    }

    /// Tells whether a scalar is valid, having reported it if not.
    #[inline(never)]
    fn scalar(&mut self, at: Index, kind: Kind, slot: Slot) -> Flow<bool> {
        let shape = self.shapes.shape(slot.shape);
        let broken = match &shape.names {
            _ if !shape.kinds.has(kind) => Broken::Kind(shape),
            Some(names) if kind == Kind::String && names.find(self.tape, at).is_none() => Broken::Name(shape),
            _ => match shape.checks.iter().find(|(of, check)| *of == kind && !passes(check, self.tape, at, 0)) {
                Some((_, check)) => Broken::Check(check),
                None => return Flow::Continue(true),
            },
        };
        self.report(at, at, broken, slot.tag)?;
        Flow::Continue(false)
    }

    #[inline(always)]
    fn open(&mut self, at: Index, kind: Kind, mut slot: Slot) -> Flow {
        let shape = self.shapes.shape(slot.shape);
        let rule = match (kind, shape.object) {
            _ if !shape.kinds.has(kind) => {
                self.report(at, at, Broken::Kind(shape), slot.tag)?;
                slot.tag = Tag::NONE;
                Rule::Free
            }
            (Kind::Array, _) => shape.list.map_or(Rule::Free, Rule::List),
            (_, Object::Table(id)) => Rule::Table(id),
            (_, Object::Free) => Rule::Free,
            (_, object) => self.choose(at, slot, object)?,
        };
        self.matcher.frames.push(Frame { open: at, rule, count: 0, slot, violations: self.matcher.violations });
        self.matcher.cursor = at + 1;
        Flow::Continue(())
    }

    /// Narrows the rule for an object down to a table.
    #[inline(never)]
    fn choose(&mut self, at: Index, slot: Slot, object: Object) -> Flow<Rule> {
        let (mut object, mut scan) = self.matcher.choosing.take().unwrap_or((object, at + 1));
        loop {
            let narrowed = match object {
                Object::Free => return Flow::Continue(Rule::Free),
                Object::Table(id) => return Flow::Continue(Rule::Table(id)),
                Object::Hosted(id) => self.host.choose(self.shapes.hosted[id as usize], at, &mut scan),
                Object::Choice(id) => self.branch(&self.shapes.choices[id as usize], at, slot.tag, &mut scan),
            };
            let Flow::Continue(narrowed) = narrowed else {
                self.matcher.choosing = Some((object, scan));
                return self.wait(at, Some(slot));
            };
            (object, scan) = (narrowed, at + 1);
        }
    }

    /// Looks along an object's keys, from `scan`, for the one that decides a choice.
    #[inline]
    fn branch(&mut self, choice: &'a Choice, object: Index, tag: Tag, scan: &mut Index) -> Flow<Object> {
        let tape = self.tape;
        loop {
            let at = *scan;
            let Some(kind) = tape.kind(at) else { return Flow::Break(()) };
            let (known, decided) = match choice {
                Choice::ByKey { fallback, .. } if kind == Kind::Close => (at, Some(*fallback)),
                Choice::ByKey { keys, open, stray, .. } => match keys.find(tape, at) {
                    None if !open => (at, Some(Object::Table(*stray))),
                    telling => (at, telling.copied().flatten()),
                },
                Choice::ByValue { key, .. } if kind == Kind::Close => {
                    self.report(object, at, Broken::Missing(key), tag)?;
                    (at, Some(Object::Free))
                }
                Choice::ByValue { key, names, booleans, .. } if tape.says(at, key.as_bytes()) => {
                    let branch = match tape.kind(at + 1) {
                        None => return Flow::Break(()),
                        Some(Kind::String) => names.find(tape, at + 1).copied(),
                        Some(kind @ (Kind::True | Kind::False)) => booleans[usize::from(kind == Kind::True)],
                        Some(_) => None,
                    };
                    if branch.is_none() {
                        self.report(at + 1, at + 1, Broken::Branch(choice), tag)?;
                    }
                    (at + 1, Some(branch.unwrap_or(Object::Free)))
                }
                Choice::ByValue { .. } => (at, None),
            };
            if let Some(decided) = decided {
                self.host.looked_ahead(known);
                return Flow::Continue(decided);
            }
            *scan = tape.next_key(at).map_or(Flow::Break(()), Flow::Continue)?;
        }
    }

    /// The slot for a key that the table does not declare, forbids or watches.
    #[inline(never)]
    fn unusual_key(&mut self, table: &'a Table, key: Index, declared: Option<Slot>, frame: Frame) -> Flow<Slot> {
        let patterns = table.patterns.iter().enumerate();
        let matched: usize =
            patterns.map(|(bit, pattern)| usize::from(pattern.accepts_string(&self.tape.str(key))) << bit).sum();
        let slot = declared.unwrap_or(table.others[matched]);
        if slot.forbidden {
            self.report(key, key, Broken::Key(table), frame.slot.tag)?;
            return Flow::Continue(self.shapes.slot(Shapes::ANY));
        }
        self.host.key(key, table, declared.is_some() || matched != 0);
        Flow::Continue(slot)
    }

    #[inline(never)]
    fn check_object(&mut self, table: &'a Table, frame: Frame, close: Index) -> Flow {
        if frame.count != table.required {
            for (name, _) in table.members.iter().filter(|(_, slot)| slot.required) {
                if self.tape.member(frame.open, name.as_bytes()).is_none() {
                    self.report(frame.open, close, Broken::Missing(name), frame.slot.tag)?;
                }
            }
        }
        table.checks.iter().try_for_each(|check| self.check_container(check, frame, 0, close))
    }

    #[inline]
    fn check_container(&mut self, check: &'a Check, frame: Frame, count: u32, close: Index) -> Flow {
        let explained = self.matcher.violations > frame.violations
            && matches!(check, Check::HandedOver(handover) if handover.is_compound());
        if explained || passes(check, self.tape, frame.open, count) {
            return Flow::Continue(());
        }
        self.report(frame.open, close, Broken::Check(check), frame.slot.tag)
    }

    #[cold]
    fn report(&mut self, token: Index, known: Index, broken: Broken<'_>, tag: Tag) -> Flow {
        self.matcher.violations += 1;
        self.host.violation(Violation { token, known, broken, tag, frames: &self.matcher.frames })
    }
}

/// Whether the complete value at a token passes a check. `items` is its length, if it is an array.
fn passes(check: &Check, tape: Tape<'_>, at: Index, items: u32) -> bool {
    let length = || bytecount::num_chars(&tape.bytes(at)) as u64;
    match check {
        Check::Integer { strict } => {
            !tape.raw(at).iter().any(|byte| b".eE".contains(byte)) || (!strict && tape.number(at).fract() == 0.0)
        }
        Check::Minimum { limit, exclusive: true } => tape.number(at) > *limit,
        Check::Minimum { limit, .. } => tape.number(at) >= *limit,
        Check::Maximum { limit, exclusive: true } => tape.number(at) < *limit,
        Check::Maximum { limit, .. } => tape.number(at) <= *limit,
        Check::MinLength(limit) => length() >= *limit,
        Check::MaxLength(limit) => length() <= *limit,
        Check::MinItems(limit) => u64::from(items) >= *limit,
        Check::Keys { groups, exactly_one } => {
            let has = |key: &str| tape.member(at, key.as_bytes()).is_some();
            let whole = groups.iter().filter(|group| group.iter().all(|key| has(key))).count();
            whole == 1 || (whole > 1 && !exactly_one)
        }
        Check::HandedOver(handover) if tape.token(at).kind == Kind::String => handover.accepts_string(&tape.str(at)),
        Check::HandedOver(handover) => handover.accepts(tape.raw(at)),
    }
}
