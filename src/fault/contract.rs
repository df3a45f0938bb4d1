//! What `catalog lint` and `pack check` find. Their examples are a component's schema, a plain schema or a pack.

use super::Explanation;

const fn lint(meaning: &'static str, bad: &'static str, good: &'static str) -> Explanation {
    Explanation::new(meaning, "", bad, good)
}

/// A catalog of one sound component with one more property.
macro_rules! with {
    ($property:literal) => {
        concat!(
            r#"{"components":{"Gauge":{"description":"A dial.","unevaluatedProperties":false,"required":["label"],"#,
            "\n \"properties\":{\"label\":{\"description\":\"Its name.\",\"$ref\":\"DynamicString\"},\n  ",
            $property,
            "}}}}"
        )
    };
}

pub const OPEN_OBJECT: Explanation = lint(
    "A component, or an object that declares properties, also takes keys that it does not declare. A misspelt key then \
     passes and does nothing.",
    with!(r#""range":{"description":"Its ends.","properties":{"to":{"type":"number"}}}"#),
    with!(
        r#""range":{"description":"Its ends.","properties":{"to":{"type":"number"}},"additionalProperties":false}"#
    ),
);

pub const UNBINDABLE_VALUE: Explanation = lint(
    "A property that the user sees takes only a literal, so a live value means sending the component again.",
    with!(r#""value":{"description":"The reading.","type":"number"}"#),
    with!(r#""value":{"description":"The reading.","$ref":"DynamicNumber"}"#),
);

pub const DEEP_NESTING: Explanation = lint(
    "The flattest valid component or result, with an item in each required array, has more than four levels of brackets, \
     its own included. Models drop closers in deep nesting.",
    r#"{"description":"Depths.","type":["array","null"],"items":{"items":{"items":{"items":{"items":{"type":"number"}}}}}}"#,
    r#"{"description":"Depths.","type":["array","null"],"items":{"type":"number"}}"#,
);

pub const NO_ACCESSIBLE_NAME: Explanation = lint(
    "A component takes input, has an action or draws a picture, and requires no label, title or child that could name it.",
    r#"{"components":{"Chart":{"description":"A plot.","unevaluatedProperties":false}}}"#,
    with!(r#""unit":{"enum":["m","ft"]}"#),
);

pub const MISSING_DESCRIPTION: Explanation = lint(
    "A component or one of its properties has no description. A property that lists its values needs none.",
    with!(r#""max":{"$ref":"DynamicNumber"}"#),
    with!(r#""max":{"description":"The end of the dial.","$ref":"DynamicNumber"}"#),
);

pub const RAW_STYLE: Explanation = lint(
    "A property takes any colour or size. Models choose these badly, and they ignore the host's theme.",
    with!(r#""color":{"description":"Its colour.","type":"string"}"#),
    with!(r#""intent":{"enum":["good","bad"]}"#),
);

pub const UNTYPED_ARRAY: Explanation = lint(
    "An array says nothing of its items, so each model invents a shape.",
    with!(r#""marks":{"description":"Ticks.","type":"array"}"#),
    with!(r#""marks":{"description":"Ticks.","type":"array","items":{"type":"number"}}"#),
);

pub const PLAIN_CHILD: Explanation = lint(
    "By its name or description a property holds a child's id, but its type is a plain string. Renderers and validators \
     may not know that it is a reference.",
    with!(r#""child":{"description":"Its legend.","type":"string"}"#),
    with!(r#""child":{"description":"Its legend.","$ref":"ComponentId"}"#),
);

pub const OVERLAPPING_UNION: Explanation = lint(
    "Some value fits two branches of a `oneOf`, which therefore refuses it. The fault shows such a value.",
    with!(r#""max":{"description":"The end.","oneOf":[{"type":"number"},{"type":"integer"}]}"#),
    with!(r#""max":{"description":"The end.","type":"number"}"#),
);

pub const IMPOSSIBLE_SCHEMA: Explanation = lint(
    "No value fits a schema or a branch of a union: its types, values or bounds conflict, or it forbids a key that it requires.",
    with!(r#""max":{"description":"The end.","type":"number","minimum":9,"maximum":1}"#),
    with!(r#""max":{"description":"The end.","type":"number","minimum":1,"maximum":9}"#),
);

pub const NO_FAILURE_BRANCH: Explanation = lint(
    "A plain schema gives a model no way to say that it could not do the task, so it invents a result. A flag such as \
     `ok`, an `error` property, a status that names a failure, or `null` will do.",
    r#"{"description":"The depth.","type":"number"}"#,
    r#"{"description":"The depth, or null if it is not known.","type":["number","null"]}"#,
);

pub const STALE_PACK: Explanation = lint(
    "The pack's first line says that it was built from another catalog, or from another state of this one. Build it again.",
    "<!-- emitgate-pack {\"catalog\":\"gauges\",\"sha256\":\"0\"} -->\n```json\n{\"id\":\"a\",\"component\":\"Gauge\"}\n```\n",
    PACK,
)
.with_catalog(GAUGES);

pub const UNSHOWN_COMPONENT: Explanation = lint(
    "No example in the pack has this component, so models rarely use it, or use it wrongly. A pack that was cut to some \
     components answers only for those.",
    "Use gauges.\n",
    PACK,
)
.with_catalog(GAUGES);

const GAUGES: &str = r#"{"catalogId":"gauges","components":{"Gauge":{}}}"#;
const PACK: &str = "```json\n{\"id\":\"a\",\"component\":\"Gauge\"}\n```\n";
