//! Which operations in a list have been told before.
//!
//! A list says all that its surfaces need, so it repeats the list or the call before it as far as nothing has changed.
//! Operations are compared by what they mean, since each hop writes its JSON in its own way.

use hashbrown::{DefaultHashBuilder, HashMap};

use crate::{
    carrier::{MAX_NESTING, Node},
    dialect::{KINDS, Operation},
    json::Lexer,
};

/// An operation, and a hash of what it says.
type Digest = (Operation, u64);

#[derive(Debug, Default)]
pub struct Repeats {
    surfaces: HashMap<String, Told>,
    hasher: DefaultHashBuilder,
    run: u64,
}

#[derive(Debug, Default)]
struct Told {
    creation: Creation,
    /// What the last list or call had for the surface.
    last: Vec<Digest>,
}

#[derive(Debug, Default)]
enum Creation {
    #[default]
    None,
    /// By a call or in an earlier turn, so that any creation repeats it.
    Earlier,
    ByOperation {
        hash: u64,
        run: u64,
    },
}

/// How a list goes for one surface.
#[derive(Default)]
struct Telling {
    digests: Vec<Digest>,
    /// The operations of which one has been new. Those after it may have to undo it.
    changed: Vec<Operation>,
}

impl Repeats {
    pub fn note_surfaces(&mut self, ids: Vec<String>) {
        for id in ids {
            self.surfaces.entry(id).or_default().creation = Creation::Earlier;
        }
    }

    /// A later run may create a surface again in other words, as a later turn may.
    pub fn start_run(&mut self) {
        self.run += 1;
    }

    /// Notes the surface or the operations in a call's arguments, which have been passed on as they came.
    pub fn note_call(&mut self, arguments: &str) {
        let mut lexer = Lexer::new(MAX_NESTING);
        let Some(arguments) = Node::parse(&mut lexer, arguments.as_bytes()) else {
            return;
        };
        if let (Some(id), Some(components)) =
            (arguments.get(["surfaceId"]), arguments.get(["components"]))
        {
            let mut last = vec![(Operation::Components, components.digest(&self.hasher))];
            let data = arguments.get(["data"]);
            last.extend(data.map(|data| (Operation::Data, data.digest(&self.hasher))));
            let creation = Creation::Earlier;
            self.surfaces
                .insert(id.text([]).into_owned(), Told { creation, last });
        }
        for key in ["a2ui_json", super::operations::KEY, "messages"] {
            let list = arguments.text([key]);
            if let Some(list) = Node::parse(&mut Lexer::new(MAX_NESTING), list.as_bytes()) {
                self.sift(list.items());
            }
        }
    }

    /// The text of the operations that are new. Whatever is not plainly an operation is, for the gate to judge.
    pub fn sift<'a>(&mut self, operations: impl Iterator<Item = Node<'a>>) -> Vec<&'a [u8]> {
        let mut tellings: HashMap<String, Telling> = HashMap::new();
        let mut new = Vec::new();
        for operation in operations {
            let is_new = self.digest(operation).is_none_or(|(id, digest)| {
                let told = self.surfaces.entry_ref(&id).or_default();
                tellings.entry(id).or_default().take(digest, told, self.run)
            });
            if is_new {
                new.push(operation.raw());
            }
        }
        for (id, telling) in tellings {
            self.surfaces.entry(id).or_default().last = telling.digests;
        }
        new
    }

    /// An operation's surface and digest. Components and the whole data model have the digests that they have in a call.
    fn digest(&self, message: Node<'_>) -> Option<(String, Digest)> {
        let mut kinds = KINDS.iter();
        let (operation, body) =
            kinds.find_map(|it| Some((it.operation, message.get([it.name])?)))?;
        let said = match operation {
            Operation::Components => body.get(["components"]),
            Operation::Data if matches!(&*body.text(["path"]), "" | "/") => body.get(["value"]),
            _ => None,
        };
        let id = body.get(["surfaceId"])?.text([]).into_owned();
        Some((id, (operation, said.unwrap_or(body).digest(&self.hasher))))
    }
}

impl Telling {
    /// Tells whether the list's next operation for the surface is new.
    fn take(&mut self, digest: Digest, told: &mut Told, run: u64) -> bool {
        let (operation, hash) = digest;
        if operation == Operation::Create {
            return match std::mem::replace(&mut told.creation, Creation::ByOperation { hash, run })
            {
                Creation::None => true,
                Creation::Earlier => false,
                Creation::ByOperation {
                    hash: old,
                    run: then,
                } => then == run && old != hash,
            };
        }
        let is_same = told.last.get(self.digests.len()) == Some(&digest);
        self.digests.push(digest);
        if is_same && !self.changed.contains(&operation) {
            return false;
        }
        if operation == Operation::Delete {
            *told = Told::default();
        } else if !self.changed.contains(&operation) {
            self.changed.push(operation);
        }
        true
    }
}
