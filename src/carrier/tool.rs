//! What a tool's name says of its arguments.

use crate::{frame::likeness, json::Tape};

/// The tool whose arguments are a surface's id and components, from which its host makes the messages.
pub const RENDER_TOOL: &str = "render_a2ui";

const UI_WORDS: &[&str] = &[
    "ui", "a2ui", "render", "show", "display", "surface", "screen",
];

/// Tools that store, change or look up text, which may well be messages that are not for the screen.
const OTHER_WORDS: &[&str] = &[
    "file", "files", "write", "save", "edit", "editor", "replace", "patch", "bash", "shell",
    "grep", "search", "log",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    Ui,
    /// Only the protocol's own keys hold messages.
    Other,
    #[default]
    Unknown,
}

/// The tool that a call is of. Its name is empty until the vendor gives it.
#[derive(Debug, Default)]
pub struct Tool {
    pub name: String,
    pub purpose: Purpose,
    /// Whether it is the render tool. A host may put its own name before that one's.
    pub renders: bool,
}

impl Tool {
    pub fn named(name: &str) -> Self {
        let words = words(name);
        let has_any = |known: &[&str]| words.split(' ').any(|word| known.contains(&word));
        let purpose = if has_any(UI_WORDS) || likeness::is_near_kind(name) {
            Purpose::Ui
        } else if has_any(OTHER_WORDS) {
            Purpose::Other
        } else {
            Purpose::Unknown
        };
        Self {
            name: name.to_owned(),
            purpose,
            renders: name.ends_with(RENDER_TOOL),
        }
    }

    /// Whether whole arguments are components, or a message's body, with no message around them.
    pub fn takes_bare_body(&self, tape: Tape<'_>) -> bool {
        let names_surface = tape.member(0, b"surfaceId").is_some();
        let has_ids = || {
            let list = tape.member(0, b"components");
            list.is_some_and(|list| {
                tape.items(list)
                    .any(|item| tape.member(item, b"id").is_some())
            })
        };
        (names_surface && likeness::is_near_kind(&self.name))
            || (likeness::has_components(tape, 0)
                && (names_surface || (self.purpose == Purpose::Ui && has_ids())))
    }

    /// Whether the value at the end of these keys and indices lies within a message or a component.
    pub fn is_path_into_ui(&self, keys: &[&str]) -> bool {
        let is_for_ui = self.purpose == Purpose::Ui;
        let is_index = |key: &str| key.bytes().all(|byte| byte.is_ascii_digit());
        match *keys {
            ["components", index, "component", ..] if is_index(index) => is_for_ui,
            ["surfaceId"] => likeness::is_near_kind(&self.name),
            [_, "deleteSurface", "surfaceId"] => is_for_ui,
            [kind, "surfaceId"] | [_, kind, "surfaceId"] => likeness::is_near_kind(kind),
            [_, index, kind, "surfaceId"] if is_index(index) => likeness::is_near_kind(kind),
            [.., kind, "surfaceId"] => likeness::is_near_kind(kind) && is_for_ui,
            _ => false,
        }
    }
}

/// A name in any style as words in lower case, with spaces between them.
fn words(name: &str) -> String {
    let mut words = String::new();
    let mut previous = ' ';
    for letter in name.replace("UI", "Ui").replace("A2Ui", "A2ui").chars() {
        if letter.is_ascii_uppercase() && !previous.is_ascii_uppercase() {
            words.push(' ');
        }
        words.push(if letter.is_ascii_alphanumeric() {
            letter.to_ascii_lowercase()
        } else {
            ' '
        });
        previous = letter;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_for_ui_counts_in_any_style_and_outweighs_any_other() {
        for name in [
            "showUI",
            "sendA2UIJson",
            "a2ui.send",
            "render_file_picker",
            "updateDataModel",
        ] {
            assert_eq!(Tool::named(name).purpose, Purpose::Ui, "{name}");
        }
        assert_eq!(Tool::named("WriteFile").purpose, Purpose::Other);
        assert_eq!(Tool::named("build_profile").purpose, Purpose::Unknown);
    }
}
