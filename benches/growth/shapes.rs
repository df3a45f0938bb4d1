//! Conversations whose cost would be quadratic if a message or a turn looked at all that came before.

use emitgate::Code;
use serde_json::{Value, json};

use super::{Conversation, messages::*};

/// Makes a conversation whose length is in proportion to a number.
type Shape = fn(usize) -> Conversation;

pub const SHAPES: &[(&str, Shape)] = &[
    ("script-like titles, row by row", titles_row_by_row),
    ("script-like titles, in one write", titles_in_one_write),
    ("script-like titles, progressive", titles_progressive),
    ("script-like titles, then components", titles_then_updates),
    ("script-like titles, then pathless", titles_then_pathless),
    ("turns of one write", turns_of_one_write),
    ("turns of one write, with warnings", turns_with_warnings),
    ("turns of one component", turns_of_one_component),
    ("turns of one new surface", turns_of_one_surface),
    ("cycles through the root", cycles_through_the_root),
    ("cycles at the bottom", cycles_at_the_bottom),
    ("pathless, accepted", pathless_accepted),
    ("pathless, rejected", pathless_rejected),
    ("pathless, rejected, with inputs", pathless_with_inputs),
    ("writes to \"/\", with inputs", explicit_with_inputs),
    ("a template's bindings and rows", bindings_and_rows),
    ("a tree, then scattered updates", scattered_updates),
];

/// More bindings lack their data than one turn lists.
const MANY_UNRESOLVED: [Code; 2] = [Code::UnresolvedBinding, Code::LimitExceeded];

fn clean(turns: impl IntoIterator<Item = String>) -> Conversation {
    Conversation {
        turns: Vec::from_iter(turns),
        ..Conversation::default()
    }
}

/// A first turn, and a second of `count` messages that are all rejected.
fn rejected(
    code: Code,
    first: String,
    count: usize,
    message: impl Fn(usize) -> String,
) -> Conversation {
    Conversation {
        rejected: count,
        codes: [code].into(),
        ..clean([first, repeat(count, message)])
    }
}

fn repeat(count: usize, message: impl Fn(usize) -> String) -> String {
    (0..count).map(message).collect()
}

fn id(n: usize) -> String {
    format!("c{n}")
}

/// The component `c7` is bound to `/k7`.
fn bound_text(n: usize) -> Value {
    text(&id(n), &format!("/k{n}"))
}

fn bound_input(n: usize) -> Value {
    input(&id(n), &format!("/k{n}"))
}

/// A surface whose root holds `count` components, and no data.
fn wide(count: usize, component: fn(usize) -> Value) -> String {
    let root = column("root", (0..count).map(id));
    create("s") + &show("s", (0..count).map(component).chain([root]))
}

/// Data for each of that many bindings.
fn keys(count: usize) -> String {
    let members = (0..count).map(|n| (format!("k{n}"), "Calm"));
    write("s", "/", members.collect())
}

fn filled(count: usize) -> String {
    wide(count, bound_text) + &keys(count)
}

/// A list of books, each with a title and an image.
fn shelf() -> String {
    let components = [
        list("root"),
        column("row", ["title", "cover"]),
        text("title", "title"),
        image("cover", "cover"),
    ];
    create("s") + &show("s", components)
}

fn book(n: usize) -> Value {
    json!({ "title": format!("JavaScript: part {n}"), "cover": "https://example.com/a.png" })
}

fn full_shelf(count: usize) -> String {
    shelf() + &write("s", "/rows", (0..count).map(book).collect())
}

fn titles_row_by_row(count: usize) -> Conversation {
    clean([shelf() + &repeat(count, |n| write("s", &format!("/rows/{n}"), book(n)))])
}

fn titles_in_one_write(count: usize) -> Conversation {
    clean([full_shelf(count)])
}

fn titles_progressive(count: usize) -> Conversation {
    let covers = (0..count).map(|n| image(&id(n), &format!("/rows/{n}/cover")));
    let children = (0..count).map(id).chain(["list".to_owned()]);
    let parents = [column("root", children), list("list")];
    Conversation {
        is_progressive: true,
        ..clean([full_shelf(count) + &show("s", parents.into_iter().chain(covers))])
    }
}

fn titles_then_updates(count: usize) -> Conversation {
    let update = |n| match n % 2 {
        0 => show("s", [text("title", "title")]),
        _ => show("s", [image("cover", "cover")]),
    };
    clean([full_shelf(count) + &repeat(count, update)])
}

fn titles_then_pathless(count: usize) -> Conversation {
    let update = |n| write_pathless("s", book(n));
    rejected(Code::PathlessUpdate, full_shelf(count), count, update)
}

fn then_turns(first: String, count: usize, turn: impl Fn(usize) -> String) -> Conversation {
    clean([first].into_iter().chain((0..count).map(turn)))
}

fn write_key(n: usize) -> String {
    write("s", &format!("/k{n}"), n.into())
}

fn turns_of_one_write(count: usize) -> Conversation {
    then_turns(filled(count), count, write_key)
}

/// Each write settles one of the warnings, and the others stand.
fn turns_with_warnings(count: usize) -> Conversation {
    Conversation {
        codes: MANY_UNRESOLVED.into(),
        ..then_turns(wide(count, bound_text), count, write_key)
    }
}

fn turns_of_one_component(count: usize) -> Conversation {
    let first = filled(count) + &show("s", [text("orphan", "/k0")]);
    Conversation {
        codes: [Code::Orphan].into(),
        ..then_turns(first, count, |n| show("s", [bound_text(n)]))
    }
}

fn turns_of_one_surface(count: usize) -> Conversation {
    clean((0..count).map(|n| {
        let surface = format!("s{n}");
        create(&surface)
            + &show(&surface, [text("root", "/tide")])
            + &write(&surface, "/tide", "High".into())
    }))
}

fn cycles_through_the_root(count: usize) -> Conversation {
    let update = |n| show("s", [column(&id(n), ["root"])]);
    rejected(Code::Cycle, filled(count), count, update)
}

fn cycles_at_the_bottom(count: usize) -> Conversation {
    let update = |n| show("s", [column(&id(n), ["inner"]), column("inner", [id(n)])]);
    rejected(Code::Cycle, filled(count), count, update)
}

fn pathless_accepted(count: usize) -> Conversation {
    let update = |n| write_pathless("s", json!({ "k0": n }));
    Conversation {
        codes: MANY_UNRESOLVED.into(),
        ..clean([wide(count, bound_text) + &repeat(count, update)])
    }
}

/// These faults take long to word, so there is one update for every ten components.
fn pathless_after(first: String, count: usize) -> Conversation {
    let update = |n: usize| write_pathless("s", json!({ "k0": n.to_string() }));
    rejected(Code::PathlessUpdate, first, count / 10, update)
}

fn pathless_rejected(count: usize) -> Conversation {
    pathless_after(filled(count), count)
}

/// The data is empty, but the user may have typed into any input.
fn pathless_with_inputs(count: usize) -> Conversation {
    pathless_after(wide(count, bound_input), count)
}

fn explicit_with_inputs(count: usize) -> Conversation {
    let update = |n: usize| write("s", "/", json!({ "k0": n.to_string() }));
    Conversation {
        codes: [Code::PathlessUpdate].into(),
        ..clean([wide(count, bound_input), repeat(count / 10, update)])
    }
}

/// Each row has data for one of the bindings.
fn bindings_and_rows(count: usize) -> Conversation {
    let parents = [list("root"), column("row", (0..count).map(id))];
    let cells = (0..count).map(|n| text(&id(n), &format!("k{n}")));
    let rows = (0..count).map(|n| json!({ format!("k{n}"): "Calm" }));
    clean([create("s") + &show("s", cells.chain(parents)) + &write("s", "/rows", rows.collect())])
}

/// A tree with eight children to a parent, then as many small updates to components and data.
fn scattered_updates(count: usize) -> Conversation {
    let component = |n: usize| match 8 * n + 1..count.min(8 * n + 9) {
        children if children.is_empty() => text(&id(n), "/k1"),
        children => column(&id(n), children.map(id)),
    };
    let update = |n: usize| match n % 2 {
        0 => show("s", [component(n * 7919 % count)]),
        _ => write_key(n),
    };
    let tree = (0..count).map(component).chain([column("root", [id(0)])]);
    clean([create("s") + &show("s", tree) + &repeat(count, update)])
}
