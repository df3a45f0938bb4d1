//! Holds the examples in any Markdown pack to its catalog.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::{Stamp, Subject, examples::faults_of};
use crate::{
    Code, Fault, Gate, Level, Options, Stop,
    dialect::KINDS,
    fault::wording::{plain, quote, words},
    json::{Lexer, Step},
    tools::{findings::Findings, whole_turn},
};

/// Words after a fence which say that its example is wrong on purpose, or is not to be checked.
const OPTED_OUT: [&str; 4] = ["invalid", "wrong", "bad", "ignore"];

pub fn check(subject: &Subject<'_>, pack: &str) -> Vec<Fault> {
    let mut findings = Findings::new(pack.as_bytes(), subject.options.levels);
    let stamp = Stamp::find(pack);
    let sha256 = subject.contract.sha256();
    if let Some((stamp, at)) = stamp
        .as_ref()
        .filter(|(stamp, _)| (&*stamp.catalog, &*stamp.sha256) != (subject.id, &*sha256))
    {
        let message = format!(
            "The pack was built from {} at {}, but the catalog is now at {}.",
            quote(&stamp.catalog),
            plain(&stamp.sha256, 13),
            plain(&sha256, 13)
        );
        findings.add(
            *at..*at + 4,
            Code::StalePack,
            words(message, "Build the pack again."),
        );
    }
    let mut shown = String::new();
    // One gate takes every call of the render tool, since a call may change the surface of an earlier one.
    let mut calls = subject.gate(subject.options.clone());
    for block in blocks(pack) {
        let text = &unquoted(&pack[block.clone()]);
        let has_key = |key: &str| text.contains(&format!("\"{key}\""));
        if has_key("surfaceId") && has_key("version") || KINDS.iter().any(|kind| has_key(kind.name))
        {
            // An example may go on from an earlier one, or show how a surface opens and no more.
            let mut options = Options {
                continued: true,
                ..subject.options.clone()
            };
            if !has_key("components") {
                _ = options.levels.set(Code::MissingRoot, Level::Allow);
            }
            let mut gate = Gate::new(subject.catalogs, options);
            gate.assume_catalog(subject.id, subject.contract.dialect);
            for fault in faults_of(whole_turn(&mut gate, text.as_bytes(), Stop::default())) {
                findings.moved(fault, 0, block.clone());
            }
        } else if subject.tool.is_some() && has_key("surfaceId") {
            for fault in faults_of(subject.check_answer(&mut calls, text)) {
                findings.moved(fault, 0, block.clone());
            }
        } else if text.contains("component") || has_key("id") {
            for (fault, skipped, at) in lone_components(subject, text) {
                findings.moved(fault, skipped, block.start + at.start..block.start + at.end);
            }
        }
        shown.extend(text.split_whitespace());
    }
    let only = stamp.map(|(stamp, _)| stamp.only).unwrap_or_default();
    for name in subject
        .contract
        .components()
        .into_keys()
        .filter(|name| only.is_empty() || only.iter().any(|kept| kept == name))
    {
        let written = serde_json::json!(name);
        if !shown.contains(&format!("\"component\":{written}"))
            && !shown.contains(&format!("\"component\":{{{written}"))
        {
            findings.add(
                pack.len()..pack.len(),
                Code::UnshownComponent,
                words(
                    format!("The pack never shows {}.", quote(name)),
                    "Add an example of it.",
                ),
            );
        }
    }
    findings.faults
}

/// The text with the marks of a block quote turned to spaces.
fn unquoted(text: &str) -> String {
    let line = |line: &str| {
        let rest = line.trim_start_matches(['>', ' ']);
        " ".repeat(line.len() - rest.len()) + rest
    };
    text.split_inclusive('\n').map(line).collect()
}

/// The text of each code block and `<a2ui-json>` block that may hold an example.
fn blocks(pack: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut is_example = false;
    let mut current: Option<Range<usize>> = None;
    let mut prose = Vec::new();
    let mark = pack.len() - pack.trim_start_matches('\u{feff}').len();
    for (event, range) in Parser::new(&pack[mark..])
        .into_offset_iter()
        .map(|(event, range)| (event, range.start + mark..range.end + mark))
    {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let label = if let CodeBlockKind::Fenced(label) = kind {
                    label.to_lowercase()
                } else {
                    String::new()
                };
                // Words in quotes are a title.
                let mut words = label
                    .split('"')
                    .step_by(2)
                    .flat_map(|part| part.split([' ', ',']));
                let is_json = words.next().is_some_and(|language| {
                    language.contains("json")
                        || ["", "a2ui", "text", "txt", "xml"].contains(&language)
                });
                is_example = is_json && !words.any(|word| OPTED_OUT.contains(&word));
            }
            Event::Text(_) if is_example => current.get_or_insert(range.clone()).end = range.end,
            Event::End(TagEnd::CodeBlock) => {
                blocks.extend(current.take());
                is_example = false;
            }
            Event::Html(html) | Event::InlineHtml(html) if html.starts_with("<a2ui-json") => {
                prose.push(range.start)
            }
            _ => {}
        }
    }
    for start in prose {
        let tagged = start
            ..pack[start..]
                .find("</a2ui-json>")
                .map_or(start, |length| start + length);
        if !blocks.iter().any(|block| tagged.contains(&block.start)) {
            blocks.push(tagged);
        }
    }
    blocks.sort_by_key(|block| block.start);
    blocks
}

/// The faults of each component in a block that holds no message. Each comes with the length of the wrapping before
/// its component, and that component's place.
fn lone_components(
    subject: &Subject<'_>,
    text: &str,
) -> impl Iterator<Item = (Fault, usize, Range<usize>)> {
    let mut options = subject.options.clone();
    for code in [
        Code::MissingRoot,
        Code::DanglingChild,
        Code::Orphan,
        Code::UnresolvedBinding,
        Code::Cycle,
        Code::BadNesting,
    ] {
        _ = options.levels.set(code, Level::Allow);
    }
    let mut lexer = Lexer::new(options.limits.nesting as usize);
    let mut at = 0;
    let mut is_nested = false;
    let names = subject.contract.components();
    let objects = std::iter::from_fn(move || {
        let start = at + text[at..].find('{')?;
        lexer.reset();
        at = if lexer.run_through(&text.as_bytes()[start..]) == Step::Done {
            start + lexer.pos()
        } else {
            text.len()
        };
        // Any other object may be a list of them, or something else altogether.
        let tape = crate::json::Tape {
            text: &text.as_bytes()[start..],
            tokens: lexer.tokens(),
        };
        let is_named = |key| {
            tape.string_member(0, key)
                .is_some_and(|name| names.contains_key(&*tape.str(name)))
        };
        let is_broken = tape.token(0).next > tape.len() && text[start..].contains("component");
        let has_both = tape
            .member(0, b"component")
            .and(tape.member(0, b"id"))
            .is_some();
        let is_component = is_broken
            || has_both
            || is_named(b"component")
            || (is_named(b"type") && tape.member(0, b"id").is_some());
        is_nested |= !is_component;
        // A closer too many belongs to it, unless something around it is open.
        let rest = &text[at..];
        let range = start..if is_nested {
            at
        } else {
            text.len() - rest.trim_start_matches('}').len()
        };
        at = if is_component { at } else { start + 1 };
        Some(is_component.then_some(range))
    });
    objects.flatten().flat_map(move |range| {
        let before = subject.opening() + subject.showing("").trim_end_matches(['\n', '}', ']']);
        let answer = format!("{before}{}]}}}}\n", &text[range.clone()]);
        let mut gate = Gate::new(subject.catalogs, options.clone());
        faults_of(whole_turn(&mut gate, answer.as_bytes(), Stop::default()))
            .into_iter()
            .map(move |fault| (fault, before.len(), range.clone()))
    })
}
