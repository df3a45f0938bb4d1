//! A binding to nothing.

use super::{Explanation, Site, settle::Settling};
use crate::{
    fault::{
        Code,
        wording::{nearest, quote, words},
    },
    json::{Index, escape_segment},
    surface::{NodeId, Path, PathSet, Role, Surface, Value, Visit, path},
};

pub const EXPLANATION: Explanation = Explanation::new(
    "At the end of the turn there is no data at a binding, whether it is shown or an action or a check reads it. \
     Inside a template, it is reported if no row has the data. Paths that an input writes, and the rows of an empty \
     list, are exempt. It is a warning because the host may fill in data later.",
    concat!(
        create!(),
        show!(r#"{"id":"root","component":"Text","text":{"path":"/tide/height"}}"#)
    ),
    fill!(r#""path":"/tides","value":{"height":"2 m"}"#),
    fill!(r#""path":"/tide","value":{"height":"2 m"}"#),
);

/// The bindings that do not resolve.
pub struct Pending {
    written: PathSet,
    missing: Vec<Missing>,
}

struct Missing {
    node: NodeId,
    number: u32,
    token: Index,
    path: Path,
    /// The path would have resolved if it had been written from the row, or from the top.
    meant: Option<Vec<u8>>,
}

impl Pending {
    pub fn new(surface: &Surface) -> Self {
        let mut written = PathSet::default();
        for path in &surface.inputs {
            written.insert(path);
        }
        Self {
            written,
            missing: Vec::new(),
        }
    }

    /// `resolves` is `None` where the binding is in no row.
    #[inline]
    pub fn note(&mut self, visit: &Visit<'_, '_>, path: &[u8], resolves: Option<bool>) {
        match &visit.mark.role {
            Role::Binding(binding) if binding.written => {}
            _ if resolves == Some(false) => {
                let flipped = path
                    .strip_prefix(b"/")
                    .map_or_else(|| [b"/", path].concat(), <[u8]>::to_vec);
                let meant = Some(flipped).filter(|flipped| {
                    visit.in_template() && visit.resolve(flipped).any(|value| value.is_some())
                });
                let Visit {
                    node, number, mark, ..
                } = *visit;
                self.missing.push(Missing {
                    node,
                    number,
                    token: mark.token,
                    path: visit.absolute(path),
                    meant,
                });
            }
            _ => {}
        }
    }

    pub fn report(&mut self, settling: &mut Settling<'_>) {
        if self.missing.is_empty() || !settling.knows_everything() {
            return;
        }
        let surface = settling.surface;
        for Missing {
            node,
            number,
            token,
            path,
            meant,
        } in self.missing.drain(..)
        {
            let Some(definition) = surface
                .graph
                .definition(node)
                .filter(|_| !self.written.overlaps(&path))
            else {
                continue;
            };
            let excused = surface.notes.paths.overlaps(&path);
            settling.report(
                (Code::UnresolvedBinding, node, number),
                token,
                excused,
                || {
                    let (data, slashed) = (surface.data.root(), path::from_v0_8(&path));
                    let slashed = data.get(&slashed).map(|_| slashed);
                    let hint = match meant.or(slashed).or_else(|| nearest_path(data, &path)) {
                        Some(meant) => format!("Did you mean {}?", quote(meant)),
                        None => "Send data for that path, or bind to one that has some.".to_owned(),
                    };
                    let holder = Site::holder(definition.sheet.tape(), token);
                    words(
                        format!(
                            "{holder} is bound to {}, where there is no data.",
                            quote(&path)
                        ),
                        hint,
                    )
                },
            );
        }
    }
}

/// The path with its first wrong segment corrected, if a key there is close to it.
fn nearest_path(mut value: Value<'_>, path: &[u8]) -> Option<Vec<u8>> {
    let mut segments: Vec<_> = path::segments(path)
        .map(|segment| String::from_utf8_lossy(&segment).into_owned())
        .collect();
    for at in 0..segments.len() {
        let child = if segments[at] == "*" {
            value.entries().next().map(|(_, row)| row)
        } else {
            value.child(segments[at].as_bytes())
        };
        let Some(child) = child else {
            let keys: Vec<_> = value
                .entries()
                .take(256)
                .map(|(key, _)| String::from_utf8_lossy(&key).into_owned())
                .collect();
            let near = nearest(&segments[at], keys.iter().map(String::as_str))
                .filter(|_| value.length().is_none());
            segments[at] = escape_segment(near?);
            let row = segments.iter().rposition(|segment| segment == "*");
            return Some(
                row.map_or_else(
                    || format!("/{}", segments.join("/")),
                    |row| segments[row + 1..].join("/"),
                )
                .into_bytes(),
            );
        };
        value = child;
    }
    None
}
