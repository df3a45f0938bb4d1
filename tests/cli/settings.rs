//! `emitgate.toml`, and catalogs on disk.

use std::fs;

use crate::{
    common::{emitgate, lines, show},
    run,
};

/// Checks an answer with a dangling child, from a folder below the settings.
fn check(settings: &str, args: &[&str]) -> (i32, String) {
    let project = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(project.path().join(name), text).unwrap();
    write("emitgate.toml", settings);
    write(
        "own.json",
        "\u{feff}{\"catalogId\":\"own\",\r\n\"components\":{\"Panel\":{\"$ref\":\"panel.json\"}}}",
    );
    write("panel.json", r#"{"properties":{"side":{"type":"string"}}}"#);
    fs::create_dir(project.path().join("below")).unwrap();
    let create = r#"{"version":"v0.9","createSurface":{"surfaceId":"s","catalogId":"own"}}"#;
    let answer = lines(&[
        create,
        &show(r#"{"id":"root","component":"Panel","side":"gone"}"#),
    ]);
    let mut command = emitgate();
    let (status, out, error) = run(command
        .current_dir(project.path().join("below"))
        .arg("check")
        .args(args)
        .write_stdin(answer));
    (status, out + &error)
}

const SETTINGS: &str =
    "[[catalogs]]\npath = \"own.json\"\n[child-properties]\nPanel = [\"side\"]\n";

#[test]
fn settings_are_found_upward_and_options_win() {
    let lenient = format!("{SETTINGS}[rules]\ndangling-child = \"warn\"\n");
    assert!(check(SETTINGS, &[]).1.starts_with("error[dangling-child]"));
    assert!(
        check(&lenient, &[])
            .1
            .starts_with("warning[dangling-child]")
    );
    assert_eq!(
        (
            check(&lenient, &[]).0,
            check(&lenient, &["--deny", "dangling-child"]).0
        ),
        (0, 1)
    );
}

#[test]
fn settings_as_windows_saves_them_mean_the_same() {
    assert_eq!(
        check(&format!("\u{feff}{}", SETTINGS.replace('\n', "\r\n")), &[]),
        check(SETTINGS, &[])
    );
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    for (settings, name) in [
        ("catalog = 1", "`catalog`"),
        ("[rules]\norfan = \"deny\"", "\"orphan\""),
    ] {
        let (status, text) = check(settings, &[]);
        assert!(
            status == 2 && text.contains(name) && text.contains("emitgate.toml"),
            "{text}"
        );
    }
}

#[test]
fn a_syntax_error_cannot_be_lowered() {
    assert_eq!(check("", &["--allow", "truncated"]).0, 2);
}
