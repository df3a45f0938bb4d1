//! Many answers at a glance: the pass rate, and the faults by code, component and property.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use serde::Serialize;

use super::text::BOLD;
use crate::{
    Class, Code, Fault,
    fault::wording::{count, plain},
};

/// Past this many rows, faults are counted by their code alone.
const MAX_ROWS: usize = 5000;
const SHOWN: usize = 25;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Kind {
    pub code: Code,
    component: String,
    property: String,
}

/// The faults of one answer.
#[derive(Debug, Clone, Default)]
pub struct Score {
    pub errors: u64,
    pub faults: BTreeMap<Kind, u64>,
}

#[derive(Default)]
pub struct Tally {
    pub answers: u64,
    pub passed: u64,
    pub unreadable: u64,
    /// For each kind of fault, the answers that have it and its count.
    rows: BTreeMap<Kind, (u64, u64)>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    #[serde(flatten)]
    kind: &'a Kind,
    class: Class,
    answers: u64,
    faults: u64,
    reading: &'static str,
}

fn room_for<T>(rows: &BTreeMap<Kind, T>, kind: Kind) -> Kind {
    if rows.len() < MAX_ROWS || rows.contains_key(&kind) {
        kind
    } else {
        Kind {
            component: "…".into(),
            property: "…".into(),
            ..kind
        }
    }
}

impl Score {
    pub fn add(&mut self, fault: &Fault) {
        // Where in the text a bracket was dropped says nothing about the contract.
        let name = |name: &Option<String>| {
            name.as_ref()
                .filter(|_| fault.class != Class::Syntax)
                .map_or(String::new(), |name| plain(name, 24))
        };
        let kind = Kind {
            code: fault.code,
            component: name(&fault.component_type),
            property: name(&fault.property),
        };
        *self.faults.entry(room_for(&self.faults, kind)).or_default() += 1;
        self.errors += u64::from(fault.is_error());
    }
}

impl Tally {
    pub fn add(&mut self, score: &Score) {
        (self.answers, self.passed) =
            (self.answers + 1, self.passed + u64::from(score.errors == 0));
        for (kind, faults) in &score.faults {
            let row = self
                .rows
                .entry(room_for(&self.rows, kind.clone()))
                .or_default();
            *row = (row.0 + 1, row.1 + faults);
        }
    }

    /// The commonest first.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let mut rows = Vec::new();
        for (kind, &(answers, faults)) in &self.rows {
            let class = kind.code.class();
            let reading = match class {
                Class::Syntax => "model slip",
                Class::Provider => "vendor",
                Class::Catalog
                    if !kind.component.is_empty() && answers >= 3.max(self.answers / 50) =>
                {
                    "recurs: look at the contract"
                }
                _ => "",
            };
            rows.push(Row {
                kind,
                class,
                answers,
                faults,
                reading,
            });
        }
        rows.sort_by_key(|row| std::cmp::Reverse((row.answers, row.faults)));
        rows
    }

    pub fn write_rate(&self, out: &mut dyn Write) -> io::Result<()> {
        let rate = 100.0 * self.passed as f64 / self.answers.max(1) as f64;
        write!(
            out,
            "{BOLD}{} of {} passed ({rate:.1}%){BOLD:#}",
            self.passed,
            count(self.answers, "answer")
        )?;
        if self.unreadable > 0 {
            writeln!(out, "; {} could not be read", self.unreadable)
        } else {
            writeln!(out)
        }
    }

    pub fn write_faults(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows = self.rows();
        let cells = rows.iter().take(SHOWN).map(
            |Row {
                 kind,
                 class,
                 answers,
                 faults,
                 reading,
             }| {
                [
                    answers.to_string(),
                    faults.to_string(),
                    class.to_string(),
                    kind.code.to_string(),
                    kind.component.clone(),
                    kind.property.clone(),
                    (*reading).to_owned(),
                ]
            },
        );
        super::text::table(
            out,
            [
                "answers",
                "faults",
                "class",
                "code",
                "component",
                "property",
                "reading",
            ],
            cells.collect(),
        )?;
        if rows.len() > SHOWN {
            writeln!(
                out,
                "and {}",
                count((rows.len() - SHOWN) as u64, "rarer kind")
            )
        } else {
            Ok(())
        }
    }
}
