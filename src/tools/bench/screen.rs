//! Seeded random screens, as the messages that a model would write for them.

use fastrand::Rng;
use serde_json::json;

use crate::Dialect;

const ENGLISH: &str = "the harbour master confirms that your berth is ready from Tuesday and weather permitting fuel \
    water power will be available at pier four total due before departure includes tax please review details below";
const FOREIGN: &str = "港の 予約を 確認しました Причал готов к приёму Überfahrt für Gäste café \"déjà\" C:\\port ⛵ 🌊 \n مرفأ";

/// What a screen is mostly made of.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub dialect: Dialect,
    pub cards: usize,
    pub rows: usize,
    /// The most words in one text.
    pub words: usize,
    pub foreign: bool,
}

pub struct Writer<'a> {
    recipe: Recipe,
    rng: &'a mut Rng,
    components: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(recipe: Recipe, rng: &'a mut Rng) -> Self {
        Self {
            recipe,
            rng,
            components: Vec::new(),
        }
    }

    /// The messages of one surface, a line each.
    pub fn surface(mut self, id: &str) -> String {
        let cards: Vec<_> = (0..self.recipe.cards).map(|_| self.card()).collect();
        let children = self.children(&cards);
        self.define("root".to_owned(), "Column", &children);
        let dialect = self.recipe.dialect;
        let rows = self.recipe.rows;
        let version = dialect.version().map_or(String::new(), |version| {
            format!(r#""version":"{version}","#)
        });
        let message = |name: &str, rest: String| {
            format!("{{{version}\"{name}\":{{\"surfaceId\":\"{id}\",{rest}}}}}\n")
        };
        let rows: Vec<_> = (0..rows).map(|_| self.row()).collect();
        let title = self.text(4);
        let rows = rows.join(",");
        self.components.reverse();
        let components = format!(r#""components":[{}]"#, self.components.join(","));
        if dialect == Dialect::V0_8 {
            let rows = json!(format!("[{rows}]"));
            let data = format!(
                r#"{{"key":"title","valueString":{title}}},{{"key":"rows","valueString":{rows}}}"#
            );
            return message("surfaceUpdate", components)
                + &message("dataModelUpdate", format!(r#""contents":[{data}]"#))
                + &message("beginRendering", r#""root":"root""#.to_owned());
        }
        message(
            "createSurface",
            format!(r#""catalogId":"{}""#, dialect.basic_catalog_id()),
        ) + &message("updateComponents", components)
            + &message(
                "updateDataModel",
                format!(r#""value":{{"title":{title},"rows":[{rows}]}}"#),
            )
            + &message(
                "updateDataModel",
                format!(r#""path":"/rows/0/price","value":{}"#, self.rng.u16(..)),
            )
    }

    fn text(&mut self, most: usize) -> String {
        let words: Vec<_> = if self.recipe.foreign {
            FOREIGN
        } else {
            ENGLISH
        }
        .split(' ')
        .collect();
        let chosen: Vec<_> = (0..self.rng.usize(1..=most))
            .map(|_| words[self.rng.usize(..words.len())])
            .collect();
        json!(chosen.join(" ")).to_string()
    }

    fn row(&mut self) -> String {
        let name = self.text(3);
        let price = f64::from(self.rng.u16(..)) / 100.0;
        let open = self.rng.bool();
        let id = self.rng.u32(..);
        format!(
            r#"{{"id":{id},"name":{name},"price":{price},"open":{open},"photo":"https://example.com/{id}.jpg"}}"#
        )
    }

    fn literal(&mut self, most: usize) -> String {
        let text = self.text(most);
        if self.recipe.dialect == Dialect::V0_8 {
            format!(r#"{{"literalString":{text}}}"#)
        } else {
            text
        }
    }

    fn bound(&self, path: &str) -> String {
        format!(r#"{{"{}":"{path}"}}"#, self.recipe.dialect.binding_key())
    }

    fn children(&self, ids: &[String]) -> String {
        match self.recipe.dialect {
            Dialect::V0_8 => format!(r#""children":{{"explicitList":{}}}"#, json!(ids)),
            _ => format!(r#""children":{}"#, json!(ids)),
        }
    }

    fn define(&mut self, id: String, name: &str, properties: &str) -> String {
        self.components.push(match self.recipe.dialect {
            Dialect::V0_8 => {
                format!(r#"{{"id":"{id}","component":{{"{name}":{{{properties}}}}}}}"#)
            }
            _ => format!(r#"{{"id":"{id}","component":"{name}",{properties}}}"#),
        });
        id
    }

    fn add(&mut self, name: &str, properties: &str) -> String {
        self.define(
            format!("{}_{}", name.to_lowercase(), self.components.len()),
            name,
            properties,
        )
    }

    fn card(&mut self) -> String {
        let parts: Vec<_> = (0..self.rng.usize(2..7)).map(|_| self.part()).collect();
        let column = self.add("Column", &self.children(&parts));
        self.add("Card", &format!(r#""child":"{column}""#))
    }

    fn part(&mut self) -> String {
        let dialect = self.recipe.dialect;
        let words = self.literal(self.recipe.words);
        let is_old = dialect == Dialect::V0_8;
        let call = dialect.call_key();
        match self.rng.u8(..9) {
            0 => self.add("Text", &format!(r#""text":{}"#, self.bound("/title"))),
            1 => {
                let label = self.add("Text", &format!(r#""text":{words}"#));
                let event = self.bound("/title");
                let action = if is_old {
                    format!(r#"{{"name":"book","context":[{{"key":"what","value":{event}}}]}}"#)
                } else {
                    format!(r#"{{"event":{{"name":"book","context":{{"what":{event}}}}}}}"#)
                };
                self.add("Button", &format!(r#""child":"{label}","action":{action}"#))
            }
            2 => {
                let photo = self.add(
                    "Image",
                    &format!(r#""url":{},"fit":"cover""#, self.bound("photo")),
                );
                let name = self.add("Text", &format!(r#""text":{}"#, self.bound("name")));
                let row = self.add("Row", &self.children(&[photo, name]));
                let template = if is_old {
                    format!(r#"{{"template":{{"componentId":"{row}","dataBinding":"/rows"}}}}"#)
                } else {
                    format!(r#"{{"componentId":"{row}","path":"/rows"}}"#)
                };
                self.add(
                    "List",
                    &format!(r#""children":{template},"direction":"vertical""#),
                )
            }
            3 if !is_old => {
                let value = self.bound("/form/name");
                let at = if dialect == Dialect::V1 { "@" } else { "" };
                let check = format!(
                    r#"{{"condition":{{"{call}":"required","args":{{"value":{value}}}}},"message":{words}}}"#
                );
                self.add(
                    "TextField",
                    &format!(r#""label":{words},"value":{value},"{at}checks":[{check}]"#),
                )
            }
            4 if !is_old => {
                let arguments = format!(
                    r#"{{"value":{},"currency":"EUR"}}"#,
                    self.bound("/rows/0/price")
                );
                self.add(
                    "Text",
                    &format!(r#""text":{{"{call}":"formatCurrency","args":{arguments}}}"#),
                )
            }
            5 if !is_old => self.add("Icon", r#""name":"calendarToday""#),
            6 if !is_old => self.add("Text", &format!(r#""text":{words},"variant":"caption""#)),
            _ => self.add("Text", &format!(r#""text":{words}"#)),
        }
    }
}
