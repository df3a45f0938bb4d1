//! Where in a message a token is, in the terms that a fault uses.

use std::fmt::Write;

use crate::{
    dialect::MessageKind,
    fault::wording::{plain, quote},
    json::{Index, Kind, Segment, Tape},
};

pub struct Site<'a> {
    tape: Tape<'a>,
    route: Vec<Segment>,
    /// The object under the message's kind, if the token is in it.
    body: Option<Index>,
    component: Option<Index>,
    /// How much of the route leads to the component's properties, or else to the body.
    base: usize,
}

impl<'a> Site<'a> {
    pub fn of(tape: Tape<'a>, token: Index) -> Self {
        let route = tape.route(token);
        let is = |at: usize, name: &[u8]| matches!(route.get(at), Some(&Segment::Member(key)) if tape.says(key, name));
        let body = match route.first() {
            Some(&Segment::Member(key))
                if token > key && MessageKind::named(&tape.bytes(key)).is_some() =>
            {
                Some(key + 1)
            }
            _ => None,
        };
        let component = match route.get(2) {
            Some(&Segment::Item { token, .. }) if body.is_some() && is(1, b"components") => {
                Some(token)
            }
            _ => None,
        }
        .filter(|&item| tape.kind(item) == Some(Kind::Object));
        let base = match component {
            // In v0.8 the properties lie two levels further down.
            Some(_) if is(3, b"component") && route.len() > 4 => 5,
            Some(_) => 3,
            None => usize::from(body.is_some()),
        };
        Self {
            tape,
            route,
            body,
            component,
            base,
        }
    }

    /// The object of the component that the token is in.
    pub fn component_object(&self) -> Option<Index> {
        self.component
    }

    /// The steps from the component's properties, or else from the body or the envelope, to the token.
    pub fn steps(&self) -> &[Segment] {
        &self.route[self.base..]
    }

    pub fn is_in_body(&self) -> bool {
        self.body.is_some()
    }

    pub fn pointer(&self) -> Option<String> {
        (!self.route.is_empty()).then(|| self.tape.pointer(&self.route))
    }

    pub fn surface(&self) -> Option<String> {
        Some(
            self.tape
                .str(self.tape.string_member(self.body?, b"surfaceId")?)
                .into_owned(),
        )
    }

    pub fn component(&self) -> Option<String> {
        Some(
            self.tape
                .str(self.tape.string_member(self.component?, b"id")?)
                .into_owned(),
        )
    }

    pub fn component_type(&self) -> Option<String> {
        let name = Self::type_of(self.tape, self.component?)?;
        Some(self.tape.str(name).into_owned())
    }

    /// The token of a component's type, in the form of any dialect.
    pub fn type_of(tape: Tape<'_>, component: Index) -> Option<Index> {
        let value = tape.member(component, b"component")?;
        let is_name = tape.kind(value) == Some(Kind::String);
        tape.keys(value).next().or(is_name.then_some(value))
    }

    /// The key of the component's or the body's own property that the token is in.
    pub fn top_key(&self) -> Option<String> {
        match self.route.get(self.base)? {
            Segment::Member(key) => Some(self.tape.str(*key).into_owned()),
            Segment::Item { .. } => None,
        }
    }

    /// What a fault here is about, such as `Button "save"` or `updateDataModel`.
    pub fn subject(&self) -> Option<String> {
        let type_name = self
            .component_type()
            .map_or("Component".to_owned(), |name| plain(name, 32));
        match (self.component, self.component(), self.route.get(2)) {
            (Some(_), Some(id), _) => Some(format!("{type_name} {}", quote(id))),
            (Some(_), None, Some(Segment::Item { position, .. })) => {
                Some(format!("{type_name} at index {position}"))
            }
            _ => self.body.map(|body| self.tape.str(body - 1).into_owned()),
        }
    }

    /// The way from the subject to the token, such as `"tabs[0].title"`, or `None` if the token is the subject.
    pub fn property(&self) -> Option<String> {
        let mut name = String::new();
        let route = &self.route[self.base..];
        for segment in &route[route.len().saturating_sub(4)..] {
            _ = match *segment {
                Segment::Member(key) if name.is_empty() => {
                    write!(name, "{}", plain(self.tape.bytes(key), 40))
                }
                Segment::Member(key) => write!(name, ".{}", plain(self.tape.bytes(key), 40)),
                Segment::Item { position, .. } => write!(name, "[{position}]"),
            };
        }
        (!route.is_empty()).then(|| quote(name))
    }

    /// The token's name as the subject of a sentence.
    pub fn name(tape: Tape<'_>, token: Index) -> String {
        Site::of(tape, token)
            .property()
            .unwrap_or_else(|| "the value".to_owned())
    }

    /// The name of the property whose binding or template holds the string at `token`.
    pub fn holder(tape: Tape<'_>, token: Index) -> String {
        let mut site = Site::of(tape, token);
        site.route.truncate(site.base + 1);
        site.property().unwrap_or_else(|| "the value".to_owned())
    }
}
