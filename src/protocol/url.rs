//! How a URL would start once a template has been filled in, as far as that decides whether it runs script.
//!
//! Functions are not run. A call may give any of its arguments, or something harmless, so a template has a set of
//! possible starts. Only those that could still become a script's scheme are kept, and there are few of them.

use super::{
    expression::{self, Part},
    path,
};

pub const SCHEMES: [&str; 3] = ["javascript:", "vbscript:", "data:text/html"];
/// How many templates within templates are followed. One that lies deeper is taken to run script.
const MAX_NESTING: usize = 3;

/// What a path gives a template.
pub enum Filling {
    Text(String),
    /// Something that no scheme has in it, such as a number or a list.
    Other,
}

/// The possible starts of a text, in lower case and without padding.
#[derive(Debug, Clone)]
pub struct Starts {
    /// Those that are part of the way to a script's scheme.
    open: Vec<String>,
    /// The scheme that one of them has come to.
    pub script: Option<&'static str>,
}

/// Browsers pass over spaces and control characters, and code that trims text passes over more.
fn letters(text: &str) -> impl Iterator<Item = char> + Clone {
    let is_padding =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}');
    text.chars()
        .filter(move |&c| !is_padding(c))
        .map(|c| c.to_ascii_lowercase())
}

pub fn starts_with_script(url: &[u8]) -> bool {
    let letters = url.utf8_chunks().flat_map(|chunk| letters(chunk.valid()));
    SCHEMES
        .iter()
        .any(|scheme| letters.clone().take(scheme.len()).eq(scheme.chars()))
}

/// The starts of a template, with each path filled by `fill`. That is not called once the start is settled.
pub fn of_template(template: &str, fill: &mut dyn FnMut(&str) -> Filling) -> Starts {
    let mut starts = Starts {
        open: vec![String::new()],
        script: None,
    };
    starts.add_template(template, 0, fill);
    starts
}

/// Whether all that a template could read of a write is under the row that it is filled in for.
pub fn reads_only_its_row(template: &[u8], written: &[u8]) -> bool {
    let mut is_local = true;
    _ = expression::parse(&String::from_utf8_lossy(template), |part| match part {
        Part::Path(text) if path::is_absolute(text.as_bytes()) => {
            let mut steps = path::segments(text.as_bytes()).zip(path::segments(written));
            is_local &= steps.any(|(read, written)| read != written);
        }
        // What it fills in is a template from the data, which may read anything.
        Part::Call(expression::FORMAT_STRING) => is_local = false,
        _ => {}
    });
    is_local
}

/// Whether a template's own text is harmless, and data could still make it run script.
pub(super) fn depends_on_data(template: &str) -> bool {
    let mut is_asked = false;
    let starts = of_template(template, &mut |_| {
        is_asked = true;
        Filling::Other
    });
    is_asked && starts.script.is_none()
}

impl Starts {
    fn add_text(&mut self, text: &str) {
        const LONGEST: usize = SCHEMES[2].len();
        for start in &mut self.open {
            start.extend(letters(text).take(LONGEST));
            self.script = self
                .script
                .or(SCHEMES.into_iter().find(|scheme| start.starts_with(scheme)));
        }
        self.open.retain(|start| {
            SCHEMES
                .iter()
                .any(|scheme| scheme.starts_with(start.as_str()))
        });
    }

    fn add_template(
        &mut self,
        template: &str,
        nesting: usize,
        fill: &mut dyn FnMut(&str) -> Filling,
    ) {
        if nesting > MAX_NESTING {
            self.script = self.script.or(Some(SCHEMES[0]));
            return;
        }
        let mut parts = Vec::new();
        // The renderer throws on a template that does not parse, and shows no URL.
        if expression::parse(template, |part| parts.push(part)).is_err() {
            return self.open.clear();
        }
        let mut parts = &parts[..];
        while !parts.is_empty() && !self.open.is_empty() {
            self.add_value(&mut parts, false, nesting, fill);
        }
    }

    /// Adds the value that `parts` start with, and moves past it. With `is_template`, the value is filled in again.
    fn add_value(
        &mut self,
        parts: &mut &[Part<'_>],
        is_template: bool,
        nesting: usize,
        fill: &mut dyn FnMut(&str) -> Filling,
    ) {
        let filling = match parts.first() {
            Some(Part::Text(text)) => Filling::Text((*text).to_owned()),
            Some(Part::Quoted(text)) => Filling::Text(expression::unquote(text)),
            Some(Part::Path(path)) => fill(path),
            Some(Part::Call(name)) => {
                return self.add_call(name, parts, is_template, nesting, fill);
            }
            Some(Part::Argument(_) | Part::EndCall) | None => return,
        };
        *parts = &parts[1..];
        match filling {
            Filling::Text(text) if is_template => self.add_template(&text, nesting + 1, fill),
            Filling::Text(text) => self.add_text(&text),
            Filling::Other => self.open.clear(),
        }
    }

    fn add_call(
        &mut self,
        name: &str,
        parts: &mut &[Part<'_>],
        is_template: bool,
        nesting: usize,
        fill: &mut dyn FnMut(&str) -> Filling,
    ) {
        // The starts as they are stay among the possible ones, since a function may give nothing.
        let before = self.clone();
        *parts = &parts[1..];
        while let Some(Part::Argument(_)) = parts.split_off_first() {
            let mut given = before.clone();
            given.add_value(
                parts,
                is_template || name == expression::FORMAT_STRING,
                nesting,
                fill,
            );
            self.script = self.script.or(given.script);
            self.open.append(&mut given.open);
            self.open.sort_unstable();
            self.open.dedup();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs_script(template: &str) -> bool {
        let mut fill = |path: &str| match path {
            "/java" => Filling::Text(" JAVA".into()),
            "/inner" => Filling::Text("${/java}script:x".into()),
            "/rows" => Filling::Other,
            _ => Filling::Text(String::new()),
        };
        of_template(template, &mut fill).script.is_some()
    }

    #[test]
    fn a_scheme_is_found_however_it_is_put_together() {
        for template in [
            "${'javascript:x'}",
            "${/java}script:x",
            "${/missing}${null}vbscript:x",
            r"${'java\nscript'}:x",
            "${pluralize(value: 1, other: ${/java})}script:x",
            "${formatString(value: ${/inner})}",
        ] {
            assert!(runs_script(template), "{template}");
        }
    }

    #[test]
    fn a_scheme_that_is_not_at_the_start_is_harmless() {
        for template in [
            "https://a.test/${/java}script:",
            "${/rows}javascript:",
            "${1}javascript:",
            "${/inner}",
            "${/java}",
        ] {
            assert!(!runs_script(template), "{template}");
        }
    }
}
