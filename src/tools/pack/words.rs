//! What examples say. A schema tells which values are allowed, not which make sense, so this goes by English names.
//! All of it is about one order in a shop, so that any components put together read as one screen.

use heck::{ToSnakeCase, ToTitleCase};
use serde_json::{Value, json};

pub const HEADING: &str = "Order 1042";
pub const CAPTION: &str = "Confirm";

/// Whether a name in any style has one of these words, which have spaces between them.
pub fn has_any(name: &str, words: &str) -> bool {
    let name = name.to_snake_case();
    let mut parts = name.split('_');
    parts.any(|part| words.split(' ').any(|word| word == part))
}

/// What an input asks for.
#[derive(Clone)]
pub struct Question {
    /// Its key in the form's data.
    pub key: &'static str,
    pub label: &'static str,
    /// What the data holds before the user answers.
    pub start: Value,
}

impl Question {
    /// `literal` is a value that the input takes outright, if it takes any.
    pub fn of(component: &str, has_options: bool, literal: Option<&Value>) -> Self {
        let is = |words| literal.is_none() && has_any(component, words);
        let is_list = literal.is_some_and(Value::is_array) || has_options && is("checkbox multi");
        let (key, label, start) = match literal {
            _ if has_options && is_list => ("sizes", "Size", json!([])),
            _ if has_options => ("size", "Size", json!("")),
            _ if is_list => ("choices", "Choices", json!([])),
            Some(number @ Value::Number(_)) => ("quantity", "Quantity", number.clone()),
            _ if is("number slider stepper") => ("quantity", "Quantity", json!(1)),
            _ if literal.is_some_and(Value::is_boolean) || is("toggle switch checkbox check") => {
                ("gift", "Wrap as a gift", json!(false))
            }
            _ if has_any(component, "date calendar") => ("date", "Delivery date", json!("")),
            _ if has_any(component, "time") => ("time", "Delivery time", json!("")),
            _ => ("name", "Your name", json!("")),
        };
        Self { key, label, start }
    }
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub component: &'a str,
    /// The component's property that it is in.
    pub property: &'a str,
    /// The nearest key.
    pub key: &'a str,
    /// Its position in the nearest list.
    pub index: Option<usize>,
}

impl Place<'_> {
    fn pick(&self, texts: [&str; 2]) -> String {
        texts[self.index.unwrap_or(0) % 2].to_owned()
    }

    /// The id of a child of the component `parent`.
    pub fn child(&self, parent: &str) -> String {
        let part = match self.index {
            Some(index) => format!("part{}", index + 1),
            None if self.key != "child" => self.key.to_snake_case(),
            None if has_any(self.component, "button btn") => "label".to_owned(),
            None => "content".to_owned(),
        };
        format!("{parent}_{part}")
    }

    /// The name of the event that the property sends.
    pub fn event(&self) -> String {
        let name = self.property.to_snake_case();
        match name.trim_start_matches("on_").trim_end_matches("_action") {
            "action" | "click" | "press" | "tap" => "confirm".to_owned(),
            verb => verb.to_owned(),
        }
    }

    pub fn url(&self) -> String {
        let is = |words| has_any(self.key, words) || has_any(self.component, words);
        let file = match () {
            () if is("avatar") => "ada.jpg",
            () if is("image img photo picture icon logo poster thumbnail carousel") => "teapot.jpg",
            () if is("video") => "brewing.mp4",
            () if is("audio") => "welcome.mp3",
            () => "orders/1042",
        };
        format!("https://example.com/{file}")
    }

    pub fn text(&self) -> String {
        let is = |words| has_any(self.key, words);
        let within = |words| has_any(self.property, words);
        let of = |words| has_any(self.component, words);
        let is_code = is("value key field id accessor");
        let text = match () {
            () if within("options choices") && is_code => return self.pick(["small", "large"]),
            () if within("options choices") => return self.pick(["Small", "Large"]),
            () if within("columns") && is_code => return self.pick(["item", "price"]),
            () if within("columns headers") => return self.pick(["Item", "Price"]),
            () if is("icon") || is("name") && of("icon") => "home",
            () if is("author user") || is("name") && of("avatar person user profile contact") => {
                "Ada Lovelace"
            }
            () if is("date time timestamp start end") => "2027-01-02T09:30:00Z",
            () if is("color colour accent background") => "#336699",
            () if is("currency") => "EUR",
            () if is("alt") => "A blue teapot",
            () if is("label text title") && of("button btn") => CAPTION,
            () if is("label text title") && of("link") => "Track the order",
            () if is("label text") && of("badge chip tag") => "Shipped",
            () if is("text body content message description markdown summary") => {
                "Your order is on its way."
            }
            () if is("value status") => return self.pick(["Shipped", "Paid"]),
            () if self.index.is_some() && is("label labels title name key") => {
                return self.pick(["Delivery", "Payment"]);
            }
            () if is("label") && self.key != "label" => CAPTION,
            () if is("title heading label") || self.key == "name" => HEADING,
            () if is("id") => "1042",
            () if self.index.is_some() && is("items") => return self.pick(["Tea", "Teapot"]),
            () => return self.key.to_title_case(),
        };
        text.to_owned()
    }

    pub fn number(&self) -> Option<Value> {
        let is = |words| has_any(self.key, words);
        match () {
            () if is("min minimum") => Some(json!(1)),
            () if is("max maximum total") => Some(json!(10)),
            () if is("size width height") => Some(json!(48)),
            () if is("lat latitude") => Some(json!(57.72)),
            () if is("lng lon longitude") => Some(json!(10.58)),
            () => self.index.map(|index| json!(4 + 3 * index)),
        }
    }

    /// A row whose keys are those that columns are given.
    pub fn row(&self) -> Option<Value> {
        let index = self
            .index
            .filter(|_| has_any(self.key, "rows data items"))?;
        Some(json!({ "item": self.pick(["Tea", "Teapot"]), "price": 4 + 20 * index }))
    }
}
