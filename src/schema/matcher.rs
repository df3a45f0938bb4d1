//! Walks a tape and its shapes together.
//!
//! [`Matcher::run`] goes as far as the tokens allow and can be called again when there are more. At a union it looks
//! ahead for the key that decides, waiting if that has not come, and then reads the object once from its start. It
//! tells the host how far it looked, so that a fault is dated by the token that made it certain whether or not more
//! had arrived by then.

use std::hint::cold_path;

use super::{
    Broken, Check, Choice, Flow, Host, Object, Shape, Shapes, Slot, Table, Tag, Violation,
    shape::List,
};
use crate::json::{Index, Kind, Tape, Token};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rule {
    Table(u32),
    List(u32),
    Free,
}

/// An open container.
#[derive(Debug, Clone, Copy)]
pub struct Container {
    pub open: Index,
    rule: Rule,
    /// Items so far, or required members so far.
    count: u32,
    /// The tags of its slot, and those that it has inherited.
    pub tag: Tag,
}

impl Container {
    pub fn table<'a>(&self, shapes: &'a Shapes) -> Option<&'a Table> {
        if let Rule::Table(id) = self.rule {
            Some(shapes.table(id))
        } else {
            None
        }
    }
}

/// A value that has its slot, and waits to begin or to have its rule chosen.
#[derive(Debug, Clone, Copy)]
enum Pending {
    None,
    Value(Slot),
    /// The rule that it has been narrowed to, its tags, and the next key to look at.
    Choice(Object, Tag, Index),
}

#[derive(Debug)]
pub struct Matcher {
    /// The next token to read.
    cursor: Index,
    containers: Vec<Container>,
    pending: Pending,
    /// The token after the last one that was at fault.
    last_fault_end: Index,
}

/// A place directly within the top value, up to which there has been no fault.
#[derive(Debug)]
pub struct Bookmark {
    cursor: Index,
    top: Container,
    pending: Pending,
}

impl Default for Matcher {
    fn default() -> Self {
        Self {
            cursor: 0,
            containers: Vec::new(),
            pending: Pending::None,
            last_fault_end: 0,
        }
    }
}

impl Matcher {
    /// Makes ready to match the value at a token.
    #[inline]
    pub fn start(&mut self, slot: Slot, token: Index) {
        self.containers.clear();
        self.cursor = token;
        self.pending = Pending::Value(slot);
        self.last_fault_end = 0;
    }

    pub fn bookmark(&self) -> Option<Bookmark> {
        let [top] = self.containers[..] else {
            return None;
        };
        (self.last_fault_end == 0).then_some(Bookmark {
            cursor: self.cursor,
            top,
            pending: self.pending,
        })
    }

    /// Makes ready to go on from a bookmark, in a value that is the same up to there.
    #[inline]
    pub fn go_to(&mut self, bookmark: &Bookmark) {
        self.containers.clear();
        self.containers.push(bookmark.top);
        self.cursor = bookmark.cursor;
        self.pending = bookmark.pending;
        self.last_fault_end = 0;
    }

    /// Goes back to the start of an item that is still open.
    pub fn redo(&mut self, item: Index) {
        let Some(depth) = self
            .containers
            .iter()
            .position(|container| container.open == item)
        else {
            return;
        };
        self.containers.truncate(depth);
        if let Some(list) = self.containers.last_mut() {
            list.count = list.count.saturating_sub(1);
        }
        self.cursor = item;
        self.pending = Pending::None;
        self.last_fault_end = self.last_fault_end.min(item);
    }

    #[inline(always)]
    pub fn run<H: Host>(&mut self, shapes: &Shapes, tape: Tape<'_>, host: &mut H) -> Flow {
        let interest = host.interest();
        Run {
            matcher: self,
            shapes,
            tape,
            host,
            interest,
        }
        .run()
    }
}

/// Whether the object at a token breaks a rule within the tokens that the tape has.
pub fn fails(shapes: &Shapes, tape: Tape<'_>, slot: Slot, token: Index) -> bool {
    struct Violated(bool);
    impl Host for Violated {
        fn violation(&mut self, _: Violation<'_>) -> Flow {
            self.0 = true;
            Flow::Break(())
        }
    }
    let mut matcher = Matcher::default();
    let mut violated = Violated(false);
    matcher.start(slot, token);
    _ = matcher.run(shapes, tape, &mut violated);
    violated.0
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
    #[inline(always)]
    fn run(&mut self) -> Flow {
        let mut at = self.matcher.cursor;
        match std::mem::replace(&mut self.matcher.pending, Pending::None) {
            Pending::None => {}
            Pending::Value(slot) => {
                let outer = self
                    .matcher
                    .containers
                    .last()
                    .map_or(Tag::NONE, |container| container.tag);
                at = self.value(at, &slot, slot.tag, outer)?;
            }
            Pending::Choice(object, tag, scan) => {
                let rule = self.choose(at, tag, object, scan)?;
                at = self.enter(at, rule, tag);
            }
        }
        while let Some(container) = self.matcher.containers.last() {
            at = match container.rule {
                Rule::Table(id) => {
                    self.members(at, self.shapes.table(id), container.count, container.tag)?
                }
                Rule::List(id) => self.items(
                    at,
                    &self.shapes.lists[id as usize],
                    container.count,
                    container.tag,
                )?,
                Rule::Free => self.pass_over(at, *container)?,
            };
        }
        self.matcher.cursor = at;
        Flow::Continue(())
    }

    /// Reads members until the object closes or one needs more than its type or its name checked, and gives the next token.
    #[inline(always)]
    fn members(
        &mut self,
        mut at: Index,
        table: &'a Table,
        mut count: u32,
        outer: Tag,
    ) -> Flow<Index> {
        let tape = self.tape;
        let unusual;
        let slot = loop {
            let Some(key) = tape.tokens.get(at as usize) else {
                self.set_count(count);
                return self.wait(at, Pending::None);
            };
            if key.kind == Kind::Close {
                if count != table.required || !table.checks.is_empty() {
                    self.check_object(table, count, at)?;
                }
                self.close(table.tag, outer);
                return Flow::Continue(at + 1);
            }
            let slot = match table.members.find_token(tape.text, key) {
                Some(slot) if !(slot.forbidden | slot.watched) => slot,
                declared => {
                    cold_path();
                    unusual = self.unusual_key(table, at, declared, outer)?;
                    count += u32::from(unusual.required);
                    break &unusual;
                }
            };
            count += u32::from(slot.required);
            match tape.tokens.get(at as usize + 1) {
                Some(value) if slot.passing.has(value.kind) || self.is_listed(slot, value) => {
                    self.valid(at + 1, value.kind, slot.tag, outer)?
                }
                _ => break slot,
            }
            at += 2;
        };
        self.set_count(count);
        self.value(at + 1, slot, slot.tag, outer)
    }

    /// Whether a value is one of the strings that a slot lists, and has nothing else asked of it.
    #[inline(always)]
    fn is_listed(&self, slot: &Slot, value: &Token) -> bool {
        if value.kind != Kind::String {
            return false;
        }
        let shape = self.shapes.shape(slot.shape);
        let names = shape.names.as_ref().filter(|_| shape.checks.is_empty());
        names.is_some_and(|names| names.find_token(self.tape.text, value).is_some())
    }

    /// Reads items until the array closes or one needs more than its type checked, and gives the next token.
    #[inline(always)]
    fn items(&mut self, mut at: Index, list: &'a List, mut count: u32, outer: Tag) -> Flow<Index> {
        let slot = loop {
            let Some(kind) = self.tape.kind(at) else {
                self.set_count(count);
                return self.wait(at, Pending::None);
            };
            if kind == Kind::Close {
                list.checks
                    .iter()
                    .try_for_each(|check| self.check_container(check, count, at))?;
                self.matcher.containers.pop();
                return Flow::Continue(at + 1);
            }
            let slot = match u64::from(count) < list.max_items {
                true => list.prefix.get(count as usize).unwrap_or(&list.rest),
                false => self.surplus_item(list, count, at)?,
            };
            count += 1;
            if !slot.passing.has(kind) {
                break slot;
            }
            self.valid(at, kind, slot.tag | (outer & H::TO_ITEMS), outer)?;
            at += 1;
        };
        self.set_count(count);
        self.value(at, slot, slot.tag | (outer & H::TO_ITEMS), outer)
    }

    /// Goes to the end of a container that nothing is asked of.
    #[inline(never)]
    fn pass_over(&mut self, at: Index, container: Container) -> Flow<Index> {
        let Token { next, kind, .. } = self.tape.token(container.open);
        let end = next.min(self.tape.len());
        self.host.free(at..end, container.tag);
        if next > end {
            return self.wait(end, Pending::None);
        }
        self.close(
            Tag::NONE,
            if kind == Kind::Object {
                container.tag
            } else {
                Tag::NONE
            },
        );
        Flow::Continue(end)
    }

    #[inline(always)]
    fn set_count(&mut self, count: u32) {
        if let Some(container) = self.matcher.containers.last_mut() {
            container.count = count;
        }
    }

    #[inline(always)]
    fn wait<T>(&mut self, at: Index, pending: Pending) -> Flow<T> {
        self.matcher.cursor = at;
        self.matcher.pending = pending;
        Flow::Break(())
    }

    #[inline(always)]
    fn enter(&mut self, open: Index, rule: Rule, tag: Tag) -> Index {
        self.matcher.containers.push(Container {
            open,
            rule,
            count: 0,
            tag,
        });
        open + 1
    }

    #[inline(always)]
    fn close(&mut self, table: Tag, slot: Tag) {
        if let Some(container) = self
            .matcher
            .containers
            .pop()
            .filter(|_| (table | slot).has(self.interest))
        {
            self.host.close(container.open, table, slot);
        }
    }

    /// Tells the host of a scalar that has passed, if it wants to know.
    #[inline(always)]
    fn valid(&mut self, at: Index, kind: Kind, tag: Tag, outer: Tag) -> Flow {
        if tag.has(self.interest) && kind == Kind::String {
            self.host.string(at, tag, outer)
        } else {
            Flow::Continue(())
        }
    }

    /// Matches a scalar or enters a container, and gives the next token.
    #[inline(always)]
    fn value(&mut self, at: Index, slot: &Slot, tag: Tag, outer: Tag) -> Flow<Index> {
        let Some(kind) = self.tape.kind(at) else {
            return self.wait(at, Pending::Value(*slot));
        };
        let shape = self.shapes.shape(slot.shape);
        if !kind.is_container() {
            if slot.passing.has(kind) || self.scalar(at, kind, shape, tag)? {
                self.valid(at, kind, tag, outer)?;
            }
            return Flow::Continue(at + 1);
        }
        let mut tag = tag | (outer & H::INHERITED);
        let rule = match (kind, shape.object) {
            _ if !shape.kinds.has(kind) => {
                self.report(at, at, Broken::Kind(shape), std::mem::take(&mut tag))?;
                Rule::Free
            }
            (Kind::Array, _) => shape.list.map_or(Rule::Free, Rule::List),
            (_, Object::Table(id)) => Rule::Table(id),
            (_, Object::Hosted(id))
                if let Some(head) = self.host.read_head(self.shapes.hosted[id as usize], at) =>
            {
                self.enter(at, Rule::Table(head.table), tag);
                self.set_count(head.required);
                return Flow::Continue(head.end);
            }
            (_, Object::Choice(id)) if let Some(table) = self.choose_at_once(id, at) => {
                Rule::Table(table)
            }
            (_, object) => self.choose(at, tag, object, at + 1)?,
        };
        Flow::Continue(self.enter(at, rule, tag))
    }

    /// Tells whether a scalar is valid, having reported it if not.
    #[inline(never)]
    fn scalar(&mut self, at: Index, kind: Kind, shape: &'a Shape, tag: Tag) -> Flow<bool> {
        let broken = match &shape.names {
            _ if !shape.kinds.has(kind) => Broken::Kind(shape),
            Some(names) if kind == Kind::String && names.find(self.tape, at).is_none() => {
                Broken::Name(shape)
            }
            _ => match shape
                .checks
                .iter()
                .find(|(of, check)| *of == kind && !check.passes(self.tape, at, 0))
            {
                Some((_, check)) => Broken::Check(check),
                None => return Flow::Continue(true),
            },
        };
        self.report(at, at, broken, tag)?;
        Flow::Continue(false)
    }

    /// The table for an object whose first key decides, as most do.
    #[inline(always)]
    fn choose_at_once(&mut self, choice: u32, object: Index) -> Option<u32> {
        let Choice::ByKey { keys, .. } = &self.shapes.choices[choice as usize] else {
            return None;
        };
        let first = self.tape.tokens.get(object as usize + 1);
        let key = first.filter(|token| token.kind == Kind::Key)?;
        let Object::Table(table) = (*keys.find_token(self.tape.text, key)?)? else {
            return None;
        };
        self.host.looked_ahead(object + 1);
        Some(table)
    }

    /// Narrows the rule for an object down to a table, looking along its keys from `scan`.
    #[inline(always)]
    fn choose(&mut self, at: Index, tag: Tag, mut object: Object, mut scan: Index) -> Flow<Rule> {
        loop {
            let narrowed = match object {
                Object::Table(id) => return Flow::Continue(Rule::Table(id)),
                Object::Free => return Flow::Continue(Rule::Free),
                Object::Hosted(id) => {
                    self.host
                        .choose(self.shapes.hosted[id as usize], at, &mut scan)
                }
                Object::Choice(id) => {
                    self.branch(&self.shapes.choices[id as usize], at, tag, &mut scan)
                }
            };
            let Flow::Continue(narrowed) = narrowed else {
                return self.wait(at, Pending::Choice(object, tag, scan));
            };
            object = narrowed;
            scan = at + 1;
        }
    }

    /// Looks along an object's keys, from `scan`, for the one that decides a choice.
    #[inline(never)]
    fn branch(
        &mut self,
        choice: &'a Choice,
        object: Index,
        tag: Tag,
        scan: &mut Index,
    ) -> Flow<Object> {
        let tape = self.tape;
        loop {
            let at = *scan;
            let Some(kind) = tape.kind(at) else {
                return Flow::Break(());
            };
            let (known, decided) = match choice {
                Choice::ByKey { fallback, .. } if kind == Kind::Close => (at, Some(*fallback)),
                Choice::ByKey {
                    keys, open, stray, ..
                } => match keys.find(tape, at) {
                    None if !open => (at, Some(Object::Table(*stray))),
                    telling => (at, telling.copied().flatten()),
                },
                Choice::ByValue { key, .. } if kind == Kind::Close => {
                    self.report(object, at, Broken::Missing(key), tag)?;
                    (at, Some(Object::Free))
                }
                Choice::ByValue {
                    key,
                    names,
                    booleans,
                    ..
                } if tape.says(at, key.as_bytes()) => {
                    let branch = match tape.kind(at + 1) {
                        None => return Flow::Break(()),
                        Some(Kind::String) => names.find(tape, at + 1).copied(),
                        Some(kind @ (Kind::True | Kind::False)) => {
                            booleans[usize::from(kind == Kind::True)]
                        }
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
    #[cold]
    #[inline(never)]
    fn unusual_key(
        &mut self,
        table: &'a Table,
        key: Index,
        declared: Option<&Slot>,
        tag: Tag,
    ) -> Flow<Slot> {
        let patterns = table.patterns.iter().enumerate();
        let matched: usize = patterns
            .map(|(bit, pattern)| usize::from(pattern.accepts_string(&self.tape.str(key))) << bit)
            .sum();
        let slot = declared.unwrap_or(&table.others[matched]);
        if slot.forbidden {
            self.report(key, key, Broken::Key(table), tag)?;
            return Flow::Continue(Slot::ANY);
        }
        let tag = slot.tag
            | self
                .host
                .key(key, table, declared.is_some() || matched != 0);
        Flow::Continue(Slot { tag, ..*slot })
    }

    /// The slot for an item past the most that are allowed. Only the first is a fault.
    #[cold]
    fn surplus_item(&mut self, list: &List, count: u32, at: Index) -> Flow<&'a Slot> {
        if let Some(&container) = self
            .matcher
            .containers
            .last()
            .filter(|_| u64::from(count) == list.max_items)
        {
            self.report(
                container.open,
                at,
                Broken::MaxItems(list.max_items),
                container.tag,
            )?;
        }
        Flow::Continue(&Slot::ANY)
    }

    /// Checks the innermost object, which closes at `close` with `count` of its required members.
    #[inline(never)]
    fn check_object(&mut self, table: &'a Table, count: u32, close: Index) -> Flow {
        if let Some(&container) = self
            .matcher
            .containers
            .last()
            .filter(|_| count != table.required)
        {
            for (name, _) in table.members.iter().filter(|(_, slot)| slot.required) {
                if self.tape.member(container.open, name.as_bytes()).is_none() {
                    self.report(container.open, close, Broken::Missing(name), container.tag)?;
                }
            }
        }
        table
            .checks
            .iter()
            .try_for_each(|check| self.check_container(check, 0, close))
    }

    #[inline(never)]
    fn check_container(&mut self, check: &'a Check, items: u32, close: Index) -> Flow {
        let Some(&container) = self.matcher.containers.last() else {
            return Flow::Continue(());
        };
        let explained = self.matcher.last_fault_end > container.open
            && matches!(check, Check::HandedOver(handover) if handover.is_compound());
        if explained || check.passes(self.tape, container.open, items) {
            return Flow::Continue(());
        }
        self.report(container.open, close, Broken::Check(check), container.tag)
    }

    #[cold]
    #[inline(never)]
    fn report(&mut self, token: Index, known: Index, broken: Broken<'_>, tag: Tag) -> Flow {
        self.matcher.last_fault_end = self.matcher.last_fault_end.max(token + 1);
        self.host.violation(Violation {
            token,
            known,
            broken,
            tag,
            containers: &self.matcher.containers,
        })
    }
}
