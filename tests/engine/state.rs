//! Saving a conversation and taking it up again.

use emitgate::{Catalogs, Code, Gate, Options, StateError};
use fastrand::Rng;

use crate::common::{CREATE, answers, fill, fixture, options, random::pick, read, show, turn};

#[test]
fn a_restored_gate_behaves_as_one_that_never_stopped() {
    let (catalogs, answers) = (Catalogs::builtin(), answers());
    let sparse = [
        r#""path":"/z/7/3","value":1"#,
        r#""path":"/z/7""#,
        r#""path":"/z/9","value":{"":2}"#,
    ]
    .map(fill);
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let options = options(|options| {
            (options.continued, options.progressive) = (seed % 5 == 0, seed % 3 == 0)
        });
        let mut gate = Gate::new(&catalogs, options.clone());
        let mut saved = gate.save().unwrap();
        let mut lines: Vec<&[u8]> = (0..3)
            .flat_map(|_| pick(rng, &answers).split_inclusive(|&byte| byte == b'\n'))
            .collect();
        sparse
            .iter()
            .for_each(|write| lines.insert(rng.usize(..=lines.len()), write.as_bytes()));
        for answer in lines.chunks(rng.usize(1..4)) {
            let mut restored = Gate::restore(&catalogs, options.clone(), &saved).unwrap();
            assert_eq!(
                turn(&mut restored, answer.to_vec()),
                turn(&mut gate, answer.to_vec()),
                "seed {seed}"
            );
            saved = restored.save().unwrap();
            assert_eq!(saved, gate.save().unwrap(), "seed {seed}");
        }
    }
}

#[test]
fn state_of_version_1_still_opens() {
    let mut gate = Gate::restore(
        &Catalogs::builtin(),
        Options::default(),
        read(fixture("formats/state-1.json")),
    )
    .unwrap();
    let wipe = read(fixture("faulty/pathless-update.jsonl"));
    assert!(
        turn(&mut gate, [wipe.lines().last().unwrap().as_bytes()]).faults[0]
            .message
            .contains("/form/berth, /tide/height")
    );
}

#[test]
fn damaged_or_newer_state_is_refused() {
    let saved = read(fixture("formats/state-1.json"));
    let restore =
        |text: &str| Gate::restore(&Catalogs::builtin(), Options::default(), text).unwrap_err();
    for damaged in [
        "",
        "{}",
        "[1]",
        &saved[..saved.len() / 2],
        &saved.replace("Tern", "Turn"),
    ] {
        assert!(
            matches!(restore(damaged), StateError::Damaged(_)),
            "{damaged}"
        );
    }
    assert_eq!(
        restore(&saved.replace("\"version\":1", "\"version\":3")),
        StateError::Newer(3)
    );
}

#[test]
fn state_cannot_be_saved_in_mid_turn() {
    let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    _ = gate.push(b"{");
    assert_eq!(gate.save(), Err(StateError::InTurn));
}

#[test]
fn a_deletion_in_a_long_list_is_saved_as_one_change_and_leaves_no_trace_of_the_value() {
    let mut gate = Gate::new(&Catalogs::builtin(), Options::default());
    let list = fill(&format!(
        r#""path":"/a","value":["secret"{}]"#,
        ",1".repeat(10_000)
    ));
    turn(
        &mut gate,
        [CREATE, &list, &fill(r#""path":"/a/0""#)].map(str::as_bytes),
    );
    let saved = gate.save().unwrap();
    assert!(
        saved.len() < list.len() + 1000 && !saved.contains("secret"),
        "{}",
        saved.len()
    );
}

#[test]
fn state_of_version_2_still_opens_with_its_inputs_and_deletions() {
    let saved = read(fixture("formats/state-2.json"));
    let next = |text: String| {
        turn(
            &mut Gate::restore(&Catalogs::builtin(), Options::default(), &saved).unwrap(),
            [text.as_bytes()],
        )
        .codes()
    };
    assert_eq!(
        next(fill(r#""value":{"boats":[]}"#)),
        [Code::PathlessUpdate]
    );
    for (path, codes) in [
        ("/boats/0", &[Code::UnresolvedBinding][..]),
        ("/boats/1", &[]),
    ] {
        assert_eq!(
            next(show(&format!(
                r#"{{"id":"root","component":"Text","text":{{"path":"{path}"}}}}"#
            ))),
            codes
        );
    }
}
