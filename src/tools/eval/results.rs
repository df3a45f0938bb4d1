//! The rates of each model.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::{
    score::Ending,
    statistics::{fisher, wilson},
};
use crate::tools::report::text::{name, table};

/// A difference is more than noise if chance would give one so large less often than this.
const SIGNIFICANCE: f64 = 0.05;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rates {
    pub model: String,
    /// The samples whose first answer was whole, or had an error before it was cut. Only these count in the rates.
    pub scored: u64,
    pub passed: u64,
    passed_with_retries: u64,
    unpainted: u64,
    cut: u64,
    refused: u64,
    vendor_errors: u64,
    interval: [f64; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Against>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Against {
    scored: u64,
    passed: u64,
    p: f64,
    more_than_noise: bool,
}

fn percent(part: u64, whole: u64) -> String {
    if whole == 0 {
        String::new()
    } else {
        format!("{:.1}%", 100.0 * part as f64 / whole as f64)
    }
}

impl Rates {
    pub fn of(model: String, endings: &[Ending]) -> Self {
        let count = |wanted| endings.iter().filter(|&&ending| ending == wanted).count() as u64;
        let passed = count(Ending::Passed);
        let passed_with_retries = count(Ending::Passed) + count(Ending::PassedOnRetry);
        let unpainted = count(Ending::Unpainted);
        let scored = passed_with_retries + unpainted + count(Ending::Failed);
        let cut = count(Ending::Cut);
        let refused = count(Ending::Refused);
        let vendor_errors = count(Ending::VendorError);
        Self {
            model,
            scored,
            passed,
            passed_with_retries,
            unpainted,
            cut,
            refused,
            vendor_errors,
            interval: wilson(passed, scored),
            against: None,
        }
    }

    pub fn samples(&self) -> u64 {
        self.scored + self.cut + self.refused + self.vendor_errors
    }

    pub fn compare(&mut self, &Self { scored, passed, .. }: &Self) {
        let p = fisher((self.passed, self.scored), (passed.min(scored), scored));
        self.against = Some(Against {
            scored,
            passed,
            p,
            more_than_noise: p < SIGNIFICANCE,
        });
    }
}

pub fn write(out: &mut dyn Write, all: &[Rates]) -> io::Result<()> {
    let row = |rates: &Rates| {
        let [low, high] = rates.interval.map(|end| 100.0 * end);
        let [scored, cut, refused, errors] =
            [rates.scored, rates.cut, rates.refused, rates.vendor_errors]
                .map(|count| count.to_string());
        let [first, retried] =
            [rates.passed, rates.passed_with_retries].map(|passed| percent(passed, rates.scored));
        [
            name(&rates.model),
            scored,
            first,
            format!("{low:.0} to {high:.0}%"),
            retried,
            cut,
            refused,
            errors,
        ]
    };
    let titles = [
        "model",
        "scored",
        "first try",
        "95% interval",
        "with retries",
        "cut",
        "refused",
        "vendor errors",
    ];
    table(out, titles, all.iter().map(row).collect())?;
    for Rates {
        model, unpainted, ..
    } in all.iter().filter(|rates| rates.unpainted > 0)
    {
        writeln!(
            out,
            "{}: {unpainted} had no error, but showed nothing from the pack's catalog",
            name(model)
        )?;
    }
    for (
        rates,
        Against {
            scored,
            passed,
            p,
            more_than_noise,
        },
    ) in all
        .iter()
        .filter_map(|rates| Some((rates, rates.against.as_ref()?)))
    {
        let significance = if *more_than_noise {
            "more than noise"
        } else {
            "within noise"
        };
        writeln!(
            out,
            "{}: {} in the baseline, {} now: {significance} (p = {p:.3})",
            name(&rates.model),
            percent(*passed, *scored),
            percent(rates.passed, rates.scored)
        )?;
    }
    Ok(())
}
