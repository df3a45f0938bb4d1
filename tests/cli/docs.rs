//! The commands in the manual run as written.

#![cfg(unix)]

use std::{path::Path, process::Command};

use crate::common::{files, read};

#[test]
fn every_command_in_the_docs_can_run() {
    let (root, folder) = (
        Path::new(env!("CARGO_MANIFEST_DIR")),
        tempfile::tempdir().unwrap(),
    );
    for name in ["fixtures", "catalogs", "prompt-packs"] {
        std::os::unix::fs::symlink(root.join(name), folder.path().join(name)).unwrap();
    }
    let mut pages = files(&root.join("docs"));
    pages.retain(|page| page.extension().unwrap() == "md");
    let text: String = pages
        .into_iter()
        .chain([root.join("README.md")])
        .map(read)
        .collect();
    let blocks = text
        .split("```sh\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    // These need a model, or a release build.
    let is_local = |line: &&str| {
        !["eval", "serve", "bench"]
            .iter()
            .any(|name| line.starts_with(name))
    };
    let commands: Vec<_> = blocks
        .flat_map(str::lines)
        .filter_map(|line| line.strip_prefix("emitgate "))
        .filter(is_local)
        .collect();
    for command in &commands {
        let output = Command::new("sh")
            .current_dir(&folder)
            .args([
                "-c",
                &format!("\"$0\" {command}"),
                env!("CARGO_BIN_EXE_emitgate"),
            ])
            .output()
            .unwrap();
        assert!(
            output.status.code() < Some(2),
            "{command}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    assert!(commands.len() > 10);
}

#[test]
fn the_rule_that_contributors_are_shown_is_the_real_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let rule = read(root.join("src/rules/duplicate_id.rs"));
    assert!(
        read(root.join("CONTRIBUTING.md")).contains(&rule),
        "copy src/rules/duplicate_id.rs into CONTRIBUTING.md"
    );
}
