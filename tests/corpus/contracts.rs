//! Lint, diff and packs on other authors' catalogs.

use std::fs;

use crate::{
    catalogs::CATALOGS,
    common::{emitgate, files, fixture, read},
    corpus,
};

#[test]
#[ignore = "needs the corpus"]
fn each_catalog_builds_a_pack_that_passes_and_does_not_differ_from_itself() {
    let pack = tempfile::NamedTempFile::new().unwrap();
    for catalog in CATALOGS.map(corpus) {
        fs::write(
            &pack,
            &emitgate()
                .args(["pack", "build"])
                .arg(&catalog)
                .assert()
                .success()
                .get_output()
                .stdout,
        )
        .unwrap();
        emitgate()
            .args(["pack", "check"])
            .arg(pack.path())
            .arg("--catalog")
            .arg(&catalog)
            .assert()
            .success();
        let same = emitgate()
            .args(["catalog", "diff"])
            .args([&catalog, &catalog])
            .output()
            .unwrap();
        assert!(
            same.stdout.ends_with(b"\n0 changes, 0 breaking\n"),
            "{catalog:?}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_basic_pack_is_under_a_quarter_of_the_official_schemas() {
    let official = ["catalog", "common_types", "server_to_client"]
        .map(|name| read(corpus(&format!("spec/v0.9/{name}.json"))).len());
    assert!(4 * read(fixture("../prompt-packs/basic.md")).len() <= official.iter().sum());
}

#[test]
#[ignore = "needs the corpus"]
fn a_rename_to_a_handler_is_linted_and_breaking_and_a_new_value_is_safe() {
    let (old, new) = (
        corpus("auri/ops/catalog.json"),
        tempfile::NamedTempFile::new().unwrap(),
    );
    for (from, to, status) in [
        ("\"approveAction\"", "\"onApprove\"", 1),
        ("\"flat\"", "\"flat\", \"wavy\"", 0),
    ] {
        fs::write(&new, read(&old).replace(from, to)).unwrap();
        emitgate()
            .args(["catalog", "lint"])
            .arg(new.path())
            .assert()
            .code(status);
        let diff = emitgate()
            .args(["catalog", "diff"])
            .arg(&old)
            .arg(new.path())
            .assert()
            .code(status);
        assert!(
            String::from_utf8_lossy(&diff.get_output().stdout)
                .contains(["safe ", "breaking "][status as usize])
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_pack_of_each_zod_export_ends_with_a_whole_screen_that_has_no_fault() {
    for export in files(&corpus("../findings/zod")) {
        let built = emitgate().args(["pack", "build"]).arg(&export).output();
        let pack = String::from_utf8(built.unwrap().stdout).unwrap();
        assert!(
            pack.contains("${"),
            "{export:?} does not teach formatString"
        );
        let (_, answer) = pack.split_once("```jsonl\n").unwrap();
        for part in [
            "componentId",
            "checks",
            r#""context":{"name":{"path":"/form/name"}"#,
        ] {
            assert!(answer.contains(part), "{part} in {export:?}");
        }
        let mut check = emitgate();
        check.args(["check", "-", "--catalog"]).arg(&export);
        let report = check
            .write_stdin(answer.trim_end().trim_end_matches('`'))
            .output();
        let report = String::from_utf8(report.unwrap().stdout).unwrap();
        assert_eq!(report, "ok <stdin>: 5 of 5 messages accepted\n");
    }
}
