//! What the parts of a message mean to the rules, as tags on shapes.
//!
//! A role is found in one of three ways: our own schemas and the linker state it under `x-role`; bindings, calls and
//! templates are known by their shape; and the rest goes by a property's name.

use serde_json::{Map, Value};

use crate::{
    dialect::Dialect,
    json::Kind,
    schema::{Kinds, Object, ShapeId, Shapes, Slot, Table, Tag},
};

/// The object under a message's kind.
pub const BODY: Tag = Tag(1 << 0);
pub const SURFACE_ID: Tag = Tag(1 << 1);
/// The id of a surface's catalog.
pub const CATALOG_ID: Tag = Tag(1 << 2);
/// The id of a component's or a call's own catalog.
pub const OWN_CATALOG: Tag = Tag(1 << 3);
pub const THEME: Tag = Tag(1 << 4);
pub const COMPONENT: Tag = Tag(1 << 5);
/// A component whose catalog allows keys that it does not declare.
pub const OPEN: Tag = Tag(1 << 6);
/// A value that goes into the data model.
pub const DATA: Tag = Tag(1 << 7);
pub const DATA_PATH: Tag = Tag(1 << 8);
pub const CHILD: Tag = Tag(1 << 9);
/// A plain string, which its catalog may mean as a child.
pub const MENTION: Tag = Tag(1 << 10);
pub const TEMPLATE: Tag = Tag(1 << 11);
/// On a table, a binding. On a slot, a place where one may stand.
pub const BINDING: Tag = Tag(1 << 12);
/// v0.8's `literalString`.
pub const LITERAL: Tag = Tag(1 << 13);
/// The value that an input writes.
pub const INPUT: Tag = Tag(1 << 14);
/// An action or a check: nothing in it is shown.
pub const UNSHOWN: Tag = Tag(1 << 15);
/// The path that an action's response is written to.
pub const RESPONSE_PATH: Tag = Tag(1 << 16);
pub const CALL: Tag = Tag(1 << 17);
/// A call that the schema checks by name.
pub const FUNCTION: Tag = Tag(1 << 18);
pub const URL: Tag = Tag(1 << 19);
pub const PATTERN: Tag = Tag(1 << 20);
/// The text of a `formatString`.
pub const EXPRESSION: Tag = Tag(1 << 21);
/// A component's id.
pub const ID: Tag = Tag(1 << 22);
/// An argument of a call that its schema does not check by name.
pub const UNCHECKED: Tag = Tag(1 << 23);

/// An argument that is read as a date.
pub const DATE: Tag = Tag(1 << 24);
/// An argument that is a number, or text that is read as one.
pub const DECIMAL: Tag = Tag(1 << 25);
/// An argument that a check tests, which is whatever the user has typed.
pub const TESTED: Tag = Tag(1 << 26);
/// v0.8's object for a list of children or a template.
pub const CHILDREN: Tag = Tag(1 << 27);

/// The arguments that are more than their type says: the function, the argument and its role.
pub const ARGUMENTS: [(&str, &str, Tag); 7] = [
    ("formatString", "value", EXPRESSION),
    ("regex", "pattern", PATTERN),
    ("formatDate", "value", DATE),
    ("formatNumber", "value", DECIMAL),
    ("formatCurrency", "value", DECIMAL),
    ("pluralize", "value", DECIMAL),
    ("numeric", "value", TESTED),
];

/// The keys that the protocol mixes into components. 1.0 writes them with an `@`, and its renderer reads them bare too.
pub const MIXINS: [&str; 4] = ["accessibility", "catalogId", "checks", "metadata"];

/// The top bits of a slot's tag hold the kinds of data that a binding in it can use.
const WANTS_SHIFT: u32 = 56;

pub fn wants(slot: Tag) -> Kinds {
    Kinds((slot.0 >> WANTS_SHIFT) as u8)
}

const LITERAL_KEYS: [&str; 4] = [
    "literalString",
    "literalNumber",
    "literalBoolean",
    "literalArray",
];

pub fn of_schema(schema: &Map<String, Value>) -> Tag {
    let mut tag = Tag::NONE;
    for (keyword, value) in schema {
        tag |= match (keyword.as_str(), value) {
            ("x-role", Value::String(role)) => stated(role),
            ("format", Value::String(format))
                if ["uri", "iri", "url"]
                    .iter()
                    .any(|kind| format.starts_with(kind)) =>
            {
                URL
            }
            // Catalogs made from Zod schemas inline the common types, and name them in the description.
            ("description", Value::String(text))
                if text.starts_with("REF:") && text.contains("/ComponentId") =>
            {
                CHILD
            }
            ("properties", Value::Object(properties)) => of_properties(properties),
            _ => Tag::NONE,
        };
    }
    tag
}

fn stated(role: &str) -> Tag {
    match role {
        "body" => BODY,
        "surface-id" => SURFACE_ID,
        "catalog-id" => CATALOG_ID,
        "theme" => THEME,
        "component" => COMPONENT,
        "data" => DATA,
        "data-path" => DATA_PATH,
        "child" => CHILD,
        "function" => FUNCTION | CALL,
        _ => Tag::NONE,
    }
}

fn of_properties(properties: &Map<String, Value>) -> Tag {
    let is = |telling: [&str; 2], others: &[&str]| {
        properties
            .keys()
            .all(|key| telling.contains(&key.as_str()) || others.contains(&key.as_str()))
            && telling.iter().any(|key| properties.contains_key(*key))
    };
    if is(["path", "@path"], &LITERAL_KEYS) {
        BINDING
    } else if is(
        ["call", "@call"],
        &["args", "returnType", "catalogId", "message"],
    ) {
        CALL
    } else if is(["path", "dataBinding"], &["componentId"])
        && properties.contains_key("componentId")
    {
        TEMPLATE
    } else if properties.len() == 2 && is(["explicitList", "template"], &[]) {
        CHILDREN
    } else {
        Tag::NONE
    }
}

pub fn is_url_name(name: &[u8]) -> bool {
    let ends = |ending: &[u8]| {
        name.len() >= ending.len() && name[name.len() - ending.len()..].eq_ignore_ascii_case(ending)
    };
    ends(b"url") || ends(b"href") || ends(b"src")
}

/// Whether the protocol, and not the catalog, gives components this key.
#[cfg(feature = "tools")]
pub fn is_common_key(key: &str) -> bool {
    matches!(
        key.trim_start_matches('@'),
        "id" | "component" | "accessibility" | "checks" | "catalogId" | "metadata" | "weight"
    )
}

/// Whether a property is an action or a check, without which a component would do something else.
pub fn is_behaviour(key: &str, slot: &Slot) -> bool {
    let is_action = key.ends_with("Action") || is_handler_name(key.as_bytes());
    is_action || slot.tag.has(UNSHOWN | PATTERN)
}

pub fn is_handler_name(name: &[u8]) -> bool {
    matches!(name, [b'o', b'n', b'A'..=b'Z', ..])
}

/// The kinds of data that a binding in this slot can use: those that could be written there outright.
fn wanted(shapes: &Shapes, slot: Slot) -> Tag {
    let shape = shapes.shape(slot.shape);
    let branches = shapes.branches(shape.object);
    let mut kinds = shape.kinds;
    if shape.object != Object::Free
        && branches
            .iter()
            .all(|table| table.tag.has(BINDING | CALL | TEMPLATE))
    {
        kinds = kinds.without(Kind::Object);
    }
    let literals = branches.iter().flat_map(|table| {
        LITERAL_KEYS
            .iter()
            .filter_map(|key| table.members.get(key.as_bytes()))
    });
    kinds = literals.fold(kinds, |kinds, literal| {
        Kinds(kinds.0 | shapes.shape(literal.shape).kinds.0)
    });
    // `DynamicValue` lists no plain object only because that could be mistaken for a binding.
    let is_any = kinds == Kinds::NONE
        || [Kind::String, Kind::Number, Kind::True, Kind::Array]
            .iter()
            .all(|&kind| kinds.has(kind));
    Tag(u64::from(if is_any { Kinds::ANY } else { kinds }.0) << WANTS_SHIFT)
}

fn is_plain_string(shapes: &Shapes, slot: Slot) -> bool {
    slot.passing.has(Kind::String) && !shapes.shape(slot.shape).tag.has(BINDING)
}

fn is_plain_list(shapes: &Shapes, slot: Slot) -> bool {
    let list = shapes.shape(slot.shape).list;
    list.is_some_and(|list| is_plain_string(shapes, shapes.lists[list as usize].rest))
}

/// The roles of a member, from its name and from the table that it is in.
fn of_member(shapes: &Shapes, table: Tag, name: &str, slot: Slot, mentions: bool) -> Tag {
    let string = is_plain_string(shapes, slot);
    let list = is_plain_list(shapes, slot);
    let by_name = match name {
        "catalogId" if table.has(FUNCTION) => OWN_CATALOG,
        "literalString" => LITERAL,
        _ if table.has(BODY | BINDING | CALL) => Tag::NONE,
        // A template's members are read together, when it closes.
        _ if table.has(TEMPLATE) => return Tag::NONE,
        "child" | "componentId" | "entryPointChild" | "contentChild" if string => CHILD,
        "children" | "explicitList" if list => CHILD,
        "event" | "functionCall" | "action" | "checks" | "@checks"
            if !slot.passing.has(Kind::String) =>
        {
            UNSHOWN
        }
        "responsePath" => RESPONSE_PATH,
        "validationRegexp" => PATTERN,
        _ if is_url_name(name.as_bytes()) => URL,
        _ if mentions && (string || list) => MENTION,
        _ => Tag::NONE,
    };
    slot.tag | by_name
}

/// Gives roles to the slots of one catalog, whose tables and lists are the last ones in `shapes`.
pub(super) fn assign(shapes: &mut Shapes, first_table: usize, first_list: usize, mentions: bool) {
    unmark_arguments(shapes, first_table);
    let mut known = hashbrown::HashMap::new();
    let mut wants = |shapes: &Shapes, slot: Slot| match slot.tag.has(BINDING) {
        true => *known
            .entry(slot.shape)
            .or_insert_with(|| wanted(shapes, slot)),
        false => Tag::NONE,
    };
    for id in first_table..shapes.tables.len() {
        let table = &shapes.tables[id];
        let roles = |(name, &slot): (&str, &Slot)| {
            of_member(shapes, table.tag, name, slot, mentions) | wants(shapes, slot)
        };
        let tags: Vec<_> = table.members.iter().map(roles).collect();
        shapes.tables[id]
            .members
            .iter_mut()
            .zip(tags)
            .for_each(|((_, slot), tag)| slot.tag = tag);
        for other in 0..shapes.tables[id].others.len() {
            let tag = wants(shapes, shapes.tables[id].others[other]);
            shapes.tables[id].others[other].tag |= tag;
        }
    }
    for id in first_list..shapes.lists.len() {
        let tag = wants(shapes, shapes.lists[id].rest);
        shapes.lists[id].rest.tag |= tag;
    }
    for id in first_table..shapes.tables.len() {
        for (function, argument, role) in ARGUMENTS {
            for table in arguments_of(shapes, &shapes.tables[id], function) {
                let members = shapes.tables[table as usize].members.iter_mut();
                members
                    .filter(|(name, _)| *name == argument)
                    .for_each(|(_, slot)| slot.tag |= role);
            }
        }
    }
}

/// A function's arguments are no binding or call, though the only one may be named `path` or `call`.
fn unmark_arguments(shapes: &mut Shapes, first_table: usize) {
    const LOOKALIKES: Tag = BINDING.with(CALL).with(TEMPLATE);
    for call in first_table..shapes.tables.len() {
        let table = &shapes.tables[call];
        let Some(arguments) = table
            .members
            .get(b"args")
            .filter(|_| table.tag.has(FUNCTION))
        else {
            continue;
        };
        for id in shapes.branch_ids(shapes.shape(arguments.shape).object) {
            let table = &mut shapes.tables[id as usize];
            table.tag = table.tag.without(LOOKALIKES);
        }
        for (name, slot) in shapes.tables[call].members.iter_mut() {
            if name == "args" {
                slot.tag = slot.tag.without(LOOKALIKES);
            }
        }
    }
}

/// The tables of a call's arguments, if it is a call of this function.
fn arguments_of(shapes: &Shapes, call: &Table, function: &str) -> Vec<u32> {
    let shape = |key: &str| {
        call.members
            .get(key.as_bytes())
            .map(|slot| shapes.shape(slot.shape))
    };
    let names = call
        .tag
        .has(FUNCTION)
        .then(|| shape("call").or_else(|| shape("@call"))?.names.as_ref())
        .flatten();
    match (names, shape("args")) {
        (Some(names), Some(args)) if names.names().eq([function]) => shapes.branch_ids(args.object),
        _ => Vec::new(),
    }
}

/// The tables that hold a component's own properties. In v0.8 they lie under its type's name.
pub(super) fn property_tables(
    shapes: &Shapes,
    component: ShapeId,
    name: &str,
    dialect: Dialect,
) -> Vec<u32> {
    let tables = |shape: ShapeId| shapes.branch_ids(shapes.shape(shape).object);
    let within = |shape: ShapeId, key: &str| {
        Some(
            shapes
                .table(*tables(shape).first()?)
                .members
                .get(key.as_bytes())?
                .shape,
        )
    };
    match dialect {
        Dialect::V0_8 => within(component, "component")
            .and_then(|types| within(types, name))
            .map(tables)
            .unwrap_or_default(),
        _ => tables(component),
    }
}

/// Gives roles to what is special about a component's own properties. `children` are further ones that refer to children.
pub(super) fn assign_component(
    shapes: &mut Shapes,
    component: ShapeId,
    name: &str,
    dialect: Dialect,
    children: &[&str],
) {
    let v0_8_input = match name {
        "TextField" => "text",
        "MultipleChoice" => "selections",
        "CheckBox" | "DateTimeInput" | "Slider" => "value",
        _ => "",
    };
    for id in shapes.branch_ids(shapes.shape(component).object) {
        // The table is chosen by this name, so it need not be looked up again.
        let named = shapes
            .table(id)
            .members
            .get(b"component")
            .map(|slot| shapes.shape(slot.shape));
        let is_settled = named.is_some_and(|shape| {
            shape.checks.is_empty()
                && shape
                    .names
                    .as_ref()
                    .is_some_and(|names| names.get(name.as_bytes()).is_some())
        });
        for (key, slot) in shapes.tables[id as usize].members.iter_mut() {
            match key {
                "id" => slot.tag = ID,
                "component" => {
                    (slot.tag, slot.passing) = (
                        Tag::NONE,
                        if is_settled {
                            slot.passing.with(Kind::String)
                        } else {
                            slot.passing
                        },
                    )
                }
                _ if dialect.is_catalog_key(key.as_bytes()) => slot.tag = OWN_CATALOG,
                _ => {}
            }
        }
    }
    for id in property_tables(shapes, component, name, dialect) {
        let table = shapes.table(id);
        // A value that can only be a binding is there to be written to.
        let only_binds = table
            .members
            .get(b"value")
            .is_some_and(|slot| shapes.shape(slot.shape).kinds == Kinds::NONE.with(Kind::Object));
        let input = match dialect {
            Dialect::V0_8 => v0_8_input,
            _ if table.declares(b"checks") || table.declares(b"@checks") || only_binds => "value",
            _ => "",
        };
        let table = &mut shapes.tables[id as usize];
        if !table.others[0].forbidden && table.others[0].shape == Shapes::ANY {
            table.tag |= OPEN;
        }
        for (key, slot) in table.members.iter_mut() {
            slot.watched = is_handler_name(key.as_bytes());
            if key == input {
                slot.tag |= INPUT;
            }
            if children.contains(&key) {
                slot.tag = slot.tag.without(MENTION) | CHILD;
            }
        }
    }
}

/// Whether a table takes this key only as the older spelling of one with an `@`.
pub fn is_legacy_key(table: &Table, key: &str) -> bool {
    MIXINS.contains(&key)
        && table
            .members
            .get(key.as_bytes())
            .is_some_and(|slot| slot.watched)
}

/// Has the gate told when a component uses one of these older spellings.
pub(super) fn assign_legacy_keys(shapes: &mut Shapes, component: ShapeId, keys: &[&str]) {
    for id in shapes.branch_ids(shapes.shape(component).object) {
        for (key, slot) in shapes.tables[id as usize]
            .members
            .iter_mut()
            .filter(|(key, _)| keys.contains(key))
        {
            slot.watched = true;
            if key == "catalogId" {
                slot.tag = OWN_CATALOG;
            }
        }
    }
}
