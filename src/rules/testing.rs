//! Shorthand for the rules' tests, which run an answer through a whole gate.

pub use crate::fault::{Code, Severity};
use crate::{Catalogs, Event, Fault, Gate, OnError, Options, Stop};

pub fn faults_with(catalogs: &Catalogs, options: Options, answer: &str, stop: Stop) -> Vec<Fault> {
    let options = Options {
        on_error: OnError::Reject,
        ..options
    };
    let mut gate = Gate::new(catalogs, options);
    let mut events = gate.push(answer.as_bytes());
    events.extend(gate.end_turn_with(stop).events);
    let faults = events.into_iter().filter_map(|event| match event {
        Event::Fault(fault) => Some(fault),
        _ => None,
    });
    faults.collect()
}

pub fn faults(answer: &str) -> Vec<Fault> {
    faults_with(
        &Catalogs::builtin(),
        Options::default(),
        answer,
        Stop::default(),
    )
}

/// The faults under the catalog of a rule's explanation.
pub fn faults_under(code: Code, answer: &str) -> Vec<Fault> {
    let file =
        crate::CatalogFile::parse("catalog.json", code.explanation().catalog.unwrap()).unwrap();
    faults_with(
        &Catalogs::builtin().with(file).unwrap(),
        Options::default(),
        answer,
        Stop::default(),
    )
}

/// The one fault that there must be, which must have this code.
#[track_caller]
pub fn only(code: Code, mut faults: Vec<Fault>) -> Fault {
    assert_eq!(
        Vec::from_iter(faults.iter().map(|fault| fault.code)),
        [code],
        "{faults:#?}"
    );
    faults.remove(0)
}

#[track_caller]
pub fn hint(code: Code, answer: &str) -> String {
    only(code, faults(answer)).hint.unwrap()
}
