//! What a model made of our feedback, having seen only a pack, its own spoilt answer and that feedback.

use emitgate::{CatalogFile, Catalogs, Exchange, Gate, Next, Options, Status, Stop};
use serde::Deserialize;

use crate::common::{fixture, read, turn};

#[derive(Deserialize)]
struct Retry {
    fault: String,
    /// The good answer, and how it was spoilt.
    answer: String,
    replace: Option<[String; 2]>,
    cut_after: Option<String>,
    reply: String,
}

impl Retry {
    fn spoil(&self, good: &str) -> String {
        match (&self.replace, &self.cut_after) {
            (Some([old, new]), _) => good.replacen(old, new, 1),
            (None, Some(end)) => good[..good.find(end).unwrap() + end.len()].to_owned(),
            (None, None) => panic!("{} is not spoilt", self.fault),
        }
    }
}

#[test]
fn one_short_retry_mends_each_of_twenty_faults() {
    let catalogs = Catalogs::builtin().with(CatalogFile::ops()).unwrap();
    let retries: Vec<Retry> = serde_json::from_str(&read(fixture("retries.json"))).unwrap();
    let mut shares = Vec::new();
    let mut restored = 0;
    for retry in &retries {
        let good = read(fixture(&format!("cold/{}.txt", retry.answer)));
        let mut gate = Gate::new(&catalogs, Options::default());
        let mut exchange = Exchange::default();
        let [first, second] = [&retry.spoil(&good), &retry.reply].map(|answer| {
            _ = exchange.push(&mut gate, answer.as_bytes());
            exchange.end_answer(&mut gate, Stop::default()).1
        });
        assert_eq!(first, Next::Retry, "{}", retry.fault);
        let is_shown = matches!(&second, Next::Done(outcome) if outcome.status == Status::Shown);
        assert!(is_shown, "{}: {:?}", retry.fault, gate.owed());

        let mut meant = Gate::new(&catalogs, Options::default());
        turn(&mut meant, [good.as_bytes()]);
        let id = &meant.surfaces()[0];
        let (meant, shown) = (meant.surface(id).unwrap(), gate.surface(id).unwrap());
        assert_eq!(shown.data, meant.data, "{}", retry.fault);
        let mut components = meant.components.iter();
        restored += usize::from(components.all(|(id, it)| shown.components.get(id) == Some(it)));
        shares.push(retry.reply.len() as f64 / good.len() as f64);
    }
    shares.sort_by(f64::total_cmp);
    let median = (shares[9] + shares[10]) / 2.0;
    println!(
        "{restored} have every component as it was; a retry is {median:.3} of the answer, and at most {:.3}",
        shares[19]
    );
    assert!(retries.len() == 20 && median <= 0.2, "{median}");
}
