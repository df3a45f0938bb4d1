//! Prints an outline as a Lark grammar for llguidance, in which every sentence is a whole screen.
//!
//! The ids are `root`, `c1`, `c2` and so on. Each child that is named takes the next, and the components come in that
//! order. So the screen is a tree, and it is whole when as many are defined as are promised. A rule's parameter holds
//! those counts, and starts as 1, with the root promised. It only flows onward,
//! so a rule that changes one ends by naming the rule for what follows.

use std::{
    collections::{BTreeSet, HashMap},
    fmt::Write,
};

use serde_json::json;

use super::{
    ExportOptions, json_schema,
    outline::{List, Member, Number, Outline, Screen, ValueId, Way},
    scalars::LARGE,
    terminals::{self, literal},
};
use crate::{Contract, ToolError, dialect::Operation, fault::wording::plain};

/// The bits of the parameter that count the ids promised, the ids defined, and the components that may hold others.
const PROMISED: &str = "[0:10]";
const DEFINED: &str = "[10:20]";
const HOLDERS: &str = "[20:30]";
/// The most items in a list, unless its catalog requires more.
const MAX_ITEMS: u64 = 30;
/// The same for a bounded list of children within another. Each place in such a list has rules of its own.
const MAX_INNER_ITEMS: u64 = 3;

/// What is still to be written.
#[derive(Clone, Default)]
struct Rest {
    /// The rule for that. There is none at the end of a value that counts nothing.
    rule: Option<String>,
    is_counted: bool,
    /// The fewest children that it will promise before its component ends.
    needs: u32,
}

impl Rest {
    /// The rule as a symbol, with what is done to the parameter.
    fn symbol(&self, change: &str) -> String {
        match &self.rule {
            Some(rule) if self.is_counted => format!("{rule}::{change}"),
            rule => rule.clone().unwrap_or_default(),
        }
    }

    fn after(&self, symbols: &str) -> Choice {
        Choice {
            symbols: format!("{symbols} {}", self.symbol("_")),
            needs: self.needs,
        }
    }
}

/// One alternative of a rule.
struct Choice {
    symbols: String,
    needs: u32,
}

struct Printer<'a> {
    outline: &'a Outline,
    max_components: u32,
    text: String,
    rules: usize,
    /// Whether what is being printed stands in a list that counts.
    is_in_list: bool,
    notes: &'a mut BTreeSet<String>,
    plain: HashMap<ValueId, String>,
    terminals: HashMap<String, String>,
    counts: HashMap<ValueId, bool>,
}

pub fn print(
    contract: &Contract,
    outline: &Outline,
    screen: &Screen,
    options: &ExportOptions,
    notes: &mut BTreeSet<String>,
) -> Result<String, ToolError> {
    let mut printer = Printer {
        outline,
        max_components: options.max_components,
        text: String::new(),
        rules: 0,
        is_in_list: false,
        notes,
        plain: HashMap::new(),
        terminals: HashMap::new(),
        counts: HashMap::new(),
    };
    printer.answer(contract, screen, &options.surface);
    printer.components(screen, contract.options.limits.tree_depth)?;
    printer.ids();
    Ok(printer.text + "\n" + &terminals::common())
}

impl Printer<'_> {
    /// Writes a rule with a parameter. Each alternative has a condition, as llguidance needs to keep the counts.
    fn write_counted(&mut self, name: &str, choices: impl IntoIterator<Item = (String, String)>) {
        let line =
            |(symbols, condition): (String, String)| format!("{} %if {condition}", symbols.trim());
        let lines: Vec<_> = choices.into_iter().map(line).collect();
        _ = writeln!(self.text, "{name}::_: {}", lines.join("\n  | "));
    }

    fn answer(&mut self, contract: &Contract, screen: &Screen, surface: &str) {
        let opening = |operation, members: &str| {
            let body = format!(r#"{{"surfaceId":{},{members}"#, json!(surface));
            let mut message = contract
                .dialect
                .message(operation, &body)
                .unwrap_or_default();
            message.pop();
            message
        };
        let catalog = format!("\"catalogId\":{}}}}}\n", json!(contract.id()));
        let create = literal(&opening(Operation::Create, &catalog));
        let components = literal(&opening(Operation::Components, r#""components":["#));
        let update = literal(&opening(Operation::Data, r#""path":"#));
        let (value, end) = (literal(r#","value":"#), literal("}}"));
        let updates = format!("{{0,{}}}", self.max_components);
        _ = writeln!(
            self.text,
            r#"start: {create} (update "\n"){updates} {components} component::0x1 ("\n" update){updates} "\n"?"#
        );
        let data = self.plain(screen.data);
        _ = writeln!(
            self.text,
            "update: {update} ABSOLUTE_PATH {value} {data} {end}"
        );
        let more = format!(r#"more::_ ("," | "]" {end} "\n" {components}) component::_"#);
        let choices = [more, format!("whole::_ {end}")];
        self.write_counted("after", choices.map(|symbols| (symbols, "true".to_owned())));
    }

    /// A tree is no deeper than the number of its components that hold others.
    fn components(&mut self, screen: &Screen, max_depth: u32) -> Result<(), ToolError> {
        let after = Rest {
            rule: Some("after".to_owned()),
            is_counted: true,
            needs: 0,
        };
        let mut choices = Vec::new();
        let mut has_leaf = false;
        for component in &screen.components {
            let rest = self.then(component.value, &after);
            let Some(mut condition) = self.room_for(rest.needs) else {
                let name = plain(&component.name, 80);
                self.notes.insert(format!(
                    "{name}: the component is left out, since it needs more children than fit."
                ));
                continue;
            };
            let mut change = "_".to_owned();
            let holds = self.holds_children(component.value);
            if holds && self.max_components > max_depth + 1 {
                change = format!("incr({HOLDERS})");
                condition = format!("and({condition}, lt({HOLDERS}, {max_depth}))");
            }
            if component.is_only_root {
                condition = format!("and({condition}, eq({DEFINED}, 0))");
            }
            has_leaf |= rest.needs == 0 && change == "_" && !component.is_only_root;
            choices.push((rest.symbol(&change), condition));
        }
        if !has_leaf {
            let cause = "no screen can be finished: allow a component that holds no children";
            return Err(ToolError::Invalid(cause.into()));
        }
        self.write_counted("component", choices);
        Ok(())
    }

    /// The rules that read the counts. A count can only be compared with a constant.
    fn ids(&mut self) {
        let numbers = 0..self.max_components;
        let id = |number: u32| literal(&terminals::id(number as usize));
        for (name, count) in [("promised", PROMISED), ("defined", DEFINED)] {
            let choices = numbers
                .clone()
                .map(|n| (id(n), format!("eq({count}, {n})")));
            self.write_counted(name, choices);
        }
        for (name, symbol, comparison) in [("more", r#""""#, "gt"), ("whole", r#""]""#, "eq")] {
            let condition = |n| format!("and(eq({DEFINED}, {n}), {comparison}({PROMISED}, {n}))");
            let choices = numbers
                .clone()
                .map(|n| (symbol.to_owned(), condition(n + 1)));
            self.write_counted(name, choices);
        }
    }

    /// The condition that this many more children fit, unless they never do.
    fn room_for(&self, children: u32) -> Option<String> {
        let most = self.max_components.checked_sub(children)?;
        Some(format!("le({PROMISED}, {most})"))
    }

    fn holds_children(&self, value: ValueId) -> bool {
        self.outline[value].ways.iter().any(|way| {
            let mut parts = way.parts().into_iter();
            matches!(way, Way::Child)
                || parts.any(|part| self.has_counts(part) && self.holds_children(part))
        })
    }

    /// Whether a value that has been printed holds an id.
    fn has_counts(&self, value: ValueId) -> bool {
        self.counts.get(&value) == Some(&true)
    }

    /// Whether a value holds an id, and so changes the counts.
    fn counts(&mut self, value: ValueId) -> bool {
        if let Some(&counts) = self.counts.get(&value) {
            return counts;
        }
        let mut counts = false;
        for way in &self.outline[value].ways {
            counts |= matches!(way, Way::Child | Way::OwnId);
            for part in way.parts() {
                counts |= self.counts(part);
            }
        }
        self.counts.insert(value, counts);
        counts
    }

    fn new_name(&mut self, word: &str) -> String {
        let mut word = word.to_ascii_lowercase();
        word.retain(|letter| letter.is_ascii_lowercase());
        self.rules += 1;
        format!("r{}_{word}", self.rules)
    }

    fn rule(&mut self, word: &str, choices: Vec<Choice>, is_counted: bool) -> Rest {
        let name = self.new_name(word);
        self.named_rule(name, choices, is_counted)
    }

    /// No alternative is offered that could not be finished with the ids that are left.
    fn named_rule(&mut self, name: String, choices: Vec<Choice>, is_counted: bool) -> Rest {
        let needs = choices.iter().map(|choice| choice.needs).min();
        if is_counted {
            // The root is always promised.
            let never = || format!("eq({PROMISED}, 0)");
            let guarded = |choice: Choice| {
                (
                    choice.symbols,
                    self.room_for(choice.needs).unwrap_or_else(never),
                )
            };
            let choices: Vec<_> = choices.into_iter().map(guarded).collect();
            self.write_counted(&name, choices);
        } else {
            let lines: Vec<_> = choices.iter().map(|choice| choice.symbols.trim()).collect();
            _ = writeln!(self.text, "{name}: {}", lines.join("\n  | "));
        }
        Rest {
            rule: Some(name),
            is_counted,
            needs: needs.unwrap_or_default(),
        }
    }

    /// The rule for a value that counts nothing.
    fn plain(&mut self, value: ValueId) -> String {
        if let Some(rule) = self.plain.get(&value) {
            return rule.clone();
        }
        let rule = self.ways(value, &Rest::default()).symbol("_");
        self.plain.insert(value, rule.clone());
        rule
    }

    /// A value and then the rest.
    fn then(&mut self, value: ValueId, rest: &Rest) -> Rest {
        if self.counts(value) {
            return self.ways(value, rest);
        }
        let choice = rest.after(&self.plain(value));
        self.rule("", vec![choice], rest.is_counted)
    }

    fn ways(&mut self, value: ValueId, rest: &Rest) -> Rest {
        let outlined = &self.outline[value];
        let choices = outlined
            .ways
            .iter()
            .map(|way| self.way(way, rest))
            .collect();
        self.rule(&outlined.name, choices, rest.is_counted)
    }

    fn way(&mut self, way: &Way, rest: &Rest) -> Choice {
        let symbols = match way {
            Way::Constants(values) => {
                let literals: Vec<_> = values.iter().map(|it| literal(&it.to_string())).collect();
                self.terminal(literals.join(" | "))
            }
            Way::Number(number) => self.number(number),
            Way::Text(text) => self.terminal(terminals::text(text)),
            Way::Path {
                may_be_relative: true,
            } => self.terminal("ABSOLUTE_PATH | RELATIVE_PATH".to_owned()),
            Way::Path { .. } => "ABSOLUTE_PATH".to_owned(),
            Way::Map(values) => self.map(*values),
            Way::List(list) if !self.counts(list.items) => self.list(list),
            Way::List(list) => return self.counted_list(list, rest),
            Way::Tuple(items) => return self.tuple(items, rest),
            Way::Object(members) => return self.object(members, rest),
            Way::As(other) => return self.then(*other, rest).after(""),
            Way::OwnId => return counting("defined", DEFINED, rest, rest.needs),
            Way::Child => return counting("promised", PROMISED, rest, rest.needs + 1),
        };
        rest.after(&symbols)
    }

    fn terminal(&mut self, definition: String) -> String {
        let next = format!("T{}", self.terminals.len());
        let name = self
            .terminals
            .entry(definition)
            .or_insert_with_key(|definition| {
                _ = writeln!(self.text, "{next}: {definition}");
                next
            });
        name.clone()
    }

    fn number(&mut self, number: &Number) -> String {
        if number.min.or(number.max).is_none() {
            return if number.is_integer {
                "INTEGER"
            } else {
                "NUMBER"
            }
            .to_owned();
        }
        let bounded = Number {
            min: number.min.or(Some(-LARGE)),
            max: number.max.or(Some(LARGE)),
            ..*number
        };
        let symbols = format!("%json {}", json_schema::of_number(&bounded));
        let choice = Rest::default().after(&symbols);
        self.rule("number", vec![choice], false).symbol("_")
    }

    /// No two keys start with the same letter, which is how a grammar can keep them apart.
    fn map(&mut self, values: ValueId) -> String {
        let value = self.plain(values);
        let (member, next) = (self.new_name("member"), self.new_name("next"));
        let choice = |(initial, bit): (char, u32)| {
            let symbols = format!("{} {value} {next}::set_bit({bit})", terminals::key(initial));
            (symbols, format!("bit_clear({bit})"))
        };
        self.write_counted(&member, ('a'..='z').zip(0..).map(choice));
        let more = (
            format!(r#""," {member}::_"#),
            "not(is_ones([0:26]))".to_owned(),
        );
        self.write_counted(&next, [(r#""}""#.to_owned(), "true".to_owned()), more]);
        let choices = [r#""{" "}""#.to_owned(), format!(r#""{{" {member}::0x0"#)];
        let choices = choices.map(|symbols| Rest::default().after(&symbols));
        self.rule("map", choices.into(), false).symbol("_")
    }

    fn list(&mut self, List { items, min, max }: &List) -> String {
        let item = self.plain(*items);
        let max = max.unwrap_or(u64::MAX).min(MAX_ITEMS.max(*min));
        let more = match max - 1 {
            0 => String::new(),
            most => format!(r#"("," {item}){{{},{most}}}"#, min.saturating_sub(1)),
        };
        let optional = if *min == 0 { "?" } else { "" };
        let choice = Rest::default().after(&format!(r#""[" ({item} {more}){optional} "]""#));
        self.rule("list", vec![choice], false).symbol("_")
    }

    /// A list whose items may promise children. The counts bound it, unless its catalog does so sooner.
    fn counted_list(&mut self, list: &List, rest: &Rest) -> Choice {
        let close = || rest.after(r#""]""#);
        let most = u64::from(self.max_components);
        let min = list.min.clamp(1, most + 1);
        let is_inner = std::mem::replace(&mut self.is_in_list, true);
        let mut after_item = match list.max.filter(|max| *max < most) {
            Some(max) => {
                let max = if is_inner {
                    max.min(MAX_INNER_ITEMS)
                } else {
                    max
                };
                let mut after_item = self.rule("", vec![close()], true);
                for _ in min..max {
                    let more = self.then(list.items, &after_item).after(r#"",""#);
                    after_item = self.rule("", vec![close(), more], true);
                }
                after_item
            }
            None => {
                let name = self.new_name("items");
                let again = Rest {
                    rule: Some(name.clone()),
                    ..rest.clone()
                };
                let more = self.then(list.items, &again).after(r#"",""#);
                self.named_rule(name, vec![close(), more], true)
            }
        };
        for _ in 1..min {
            let more = self.then(list.items, &after_item).after(r#"",""#);
            after_item = self.rule("", vec![more], true);
        }
        let first = self.then(list.items, &after_item);
        self.is_in_list = is_inner;
        first.after(r#""[""#)
    }

    fn tuple(&mut self, items: &[ValueId], rest: &Rest) -> Choice {
        let mut next = self.rule("", vec![rest.after(r#""]""#)], rest.is_counted);
        for (at, &item) in items.iter().enumerate().rev() {
            next = self.then(item, &next);
            if at > 0 {
                next = self.rule("", vec![next.after(r#"",""#)], rest.is_counted);
            }
        }
        next.after(r#""[""#)
    }

    /// From the last member back, there is a rule for the members from there on: one after a comma is due, and one for
    /// when none has been written.
    fn object(&mut self, members: &[Member], rest: &Rest) -> Choice {
        let is_counted = rest.is_counted;
        let mut later = self.rule("", vec![rest.after(r#""}""#)], is_counted);
        let mut first = later.clone();
        let last_first = members.iter().position(|member| member.is_required);
        for (at, member) in members.iter().enumerate().rev() {
            let key = literal(&format!("{}:", json!(member.key)));
            let value = self.then(member.value, &later);
            let choices = |symbols: &str, skipped: &Rest| {
                let skipping = (!member.is_required).then(|| skipped.after(""));
                [value.after(symbols)].into_iter().chain(skipping).collect()
            };
            if last_first.is_none_or(|last| at <= last) {
                first = self.rule(&member.key, choices(&key, &first), is_counted);
            }
            if at > 0 {
                later = self.rule(
                    &member.key,
                    choices(&format!(r#""," {key}"#), &later),
                    is_counted,
                );
            }
        }
        first.after(r#""{""#)
    }
}

/// The next id of a count, which then goes up.
fn counting(rule: &str, count: &str, rest: &Rest, needs: u32) -> Choice {
    Choice {
        symbols: format!("{rule}::_ {}", rest.symbol(&format!("incr({count})"))),
        needs,
    }
}
