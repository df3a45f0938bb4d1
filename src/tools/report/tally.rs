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

/// The faults that are counted together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FaultGroup {
    pub code: Code,
    component: String,
    property: String,
}

/// The faults of one answer.
#[derive(Debug, Clone, Default)]
pub struct Score {
    pub errors: u64,
    pub faults: BTreeMap<FaultGroup, u64>,
}

#[derive(Default)]
pub struct Tally {
    pub answers: u64,
    pub passed: u64,
    pub unreadable: u64,
    /// For each group of faults, the answers that have it and its count.
    rows: BTreeMap<FaultGroup, (u64, u64)>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    #[serde(flatten)]
    group: &'a FaultGroup,
    class: Class,
    answers: u64,
    faults: u64,
    #[serde(rename = "reading")]
    remark: &'static str,
}

fn room_for<T>(rows: &BTreeMap<FaultGroup, T>, group: FaultGroup) -> FaultGroup {
    if rows.len() < MAX_ROWS || rows.contains_key(&group) {
        group
    } else {
        FaultGroup {
            component: "…".into(),
            property: "…".into(),
            ..group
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
        let group = FaultGroup {
            code: fault.code,
            component: name(&fault.component_type),
            property: name(&fault.property),
        };
        *self
            .faults
            .entry(room_for(&self.faults, group))
            .or_default() += 1;
        self.errors += u64::from(fault.is_error());
    }
}

impl Tally {
    pub fn add(&mut self, score: &Score) {
        self.answers += 1;
        self.passed += u64::from(score.errors == 0);
        for (group, faults) in &score.faults {
            let (answers, total) = self
                .rows
                .entry(room_for(&self.rows, group.clone()))
                .or_default();
            *answers += 1;
            *total += faults;
        }
    }

    /// The commonest first.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let mut rows = Vec::new();
        for (group, &(answers, faults)) in &self.rows {
            let class = group.code.class();
            let remark = match class {
                Class::Syntax => "model slip",
                Class::Provider => "vendor",
                Class::Catalog
                    if !group.component.is_empty() && answers >= 3.max(self.answers / 50) =>
                {
                    "recurs: look at the contract"
                }
                _ => "",
            };
            rows.push(Row {
                group,
                class,
                answers,
                faults,
                remark,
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
                 group,
                 class,
                 answers,
                 faults,
                 remark,
             }| {
                [
                    answers.to_string(),
                    faults.to_string(),
                    class.to_string(),
                    group.code.to_string(),
                    group.component.clone(),
                    group.property.clone(),
                    (*remark).to_owned(),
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
