//! What a transaction does with each operation of a message.
//!
//! Components are only recorded as they are read, and go into the surface when the body closes.
//! Every change is in the journal, for [`Transaction::close`] to keep or undo.

use std::{hint::cold_path, sync::Arc};

use super::{destination::Destination, pieces, transaction::Transaction};
use crate::{
    dialect::Operation,
    fault::{Code, Findings},
    json::{Document, Index},
    protocol::{
        CatalogRef, ComponentEnd, Effect, Fact, Link, Listener, Reading, Restart, View, Write, path,
    },
    rules::{Changed, ComponentName, Context, Defined, Update, run},
    state::{StoredValue, SurfaceId, Traits},
};

/// About how many tokens a component has, for guessing how many are to come.
const TOKENS_IN_A_COMPONENT: usize = 10;

impl Listener for Transaction {
    #[inline(always)]
    fn findings(&mut self) -> &mut Findings {
        &mut self.findings
    }

    fn surface(&mut self, view: View<'_>, id: Option<Index>) -> CatalogRef {
        let context = &mut Context::new(view, &self.options.limits, &mut self.findings);
        let destination = match id {
            Some(token) => {
                Destination::find(&mut self.conversation, context, token, self.assumptions)
            }
            None => Destination::nowhere(&mut self.conversation),
        };
        self.destination = Some(destination);
        self.conversation[destination.surface].header.catalog
    }

    fn components(&mut self, view: View<'_>) {
        let Some(destination) = self.destination else {
            return;
        };
        let graph = self.conversation[destination.surface].recorder();
        graph.prepare(view.tape.tokens.len() / TOKENS_IN_A_COMPONENT);
        if self.may_split && !destination.is_withheld && self.findings.errors == 0 {
            self.pieces = pieces::Pieces::begin(view);
        }
    }

    #[inline(always)]
    fn component_id(&mut self, view: View<'_>, token: Index) {
        let Some(destination) = &self.destination else {
            return;
        };
        let graph = self.conversation[destination.surface].recorder();
        let mut unescaped = None;
        let name = view.tape.name(token, &mut unescaped);
        let id = name.bytes();
        let node = graph.intern(name);
        let is_repeated = graph.claim(node, self.serial, token);
        self.named = (!is_repeated).then_some((node, token));
        let context = &mut Context::new(view, &self.options.limits, &mut self.findings);
        run::component_id(
            context,
            ComponentName {
                token,
                id,
                is_repeated,
            },
        );
    }

    #[inline(always)]
    fn link(&mut self, token: Index, link: Link<'_>) {
        let Some(destination) = &self.destination else {
            return;
        };
        let surface = &mut self.conversation[destination.surface];
        match link {
            Link::UrlTemplate(_) => surface.header.traits |= Traits::COMPOSES_URLS,
            Link::Binding(_, usage) if usage.is_url && usage.reading == Reading::Template => {
                surface.header.traits |= Traits::COMPOSES_URLS
            }
            Link::Binding(_, usage) if usage.is_url => surface.header.traits |= Traits::BINDS_URLS,
            _ => {}
        }
        surface.recorder().record_link(token, link);
    }

    #[inline(always)]
    fn end_component(&mut self, view: View<'_>, component: ComponentEnd) {
        let Some(destination) = &self.destination else {
            return;
        };
        let surface = &mut self.conversation[destination.surface];
        let Some((node, id)) = self.named.take() else {
            return surface.recorder().drop_links();
        };
        if component.nesting.is_some() {
            surface.header.traits |= Traits::HAS_NESTING;
        }
        let object = view.tape.token(component.object);
        let span = object.start..view.tape.token(object.next - 1).end;
        let type_name = component.type_name.unwrap_or(id);
        self.staged.push(
            surface
                .recorder()
                .record(node, span, id, type_name, component.nesting),
        );
        if self.pieces.is_some() {
            pieces::offer(self, view, component);
        }
    }

    fn restart(&mut self, what: Restart) {
        let Some(destination) = self.destination else {
            return;
        };
        self.conversation[destination.surface]
            .recorder()
            .drop_links();
        if what == Restart::Message {
            if let Some(pieces) = &mut self.pieces {
                pieces.restart();
            }
            self.named = None;
            self.unstage(destination.surface, 0);
        }
    }

    fn end_body(&mut self, view: View<'_>, effect: Effect) {
        let Some(Destination { surface, .. }) = self.destination else {
            return;
        };
        if self.pieces.is_some() {
            return pieces::send_the_rest(self, view);
        }
        if view.envelope.has_script_in_data() {
            self.conversation[surface].header.traits |= Traits::HOLDS_SCRIPT;
        }
        match effect {
            Effect::Write(write) => self::write(self, view, surface, write),
            Effect::SetRoot(token) => set_root(self, view, surface, token),
            Effect::Fill(data) => fill(self, view, surface, Some(data)),
            Effect::Nothing => fill(self, view, surface, None),
        }
    }

    #[inline(always)]
    fn fact(&mut self, view: View<'_>, fact: Fact<'_>) {
        run::fact(
            &mut Context::new(view, &self.options.limits, &mut self.findings),
            fact,
        );
    }
}

/// Whether the conversation has room for this many bytes more in a surface.
#[inline]
pub fn admit(
    transaction: &mut Transaction,
    view: View<'_>,
    surface: SurfaceId,
    bytes: usize,
) -> bool {
    let Transaction {
        conversation,
        options,
        findings,
        text,
        ..
    } = transaction;
    let is_delete = view.envelope.operation() == Some(Operation::Delete);
    let has_room = is_delete || conversation.has_room(surface, bytes, text.len(), &options.limits);
    if !has_room {
        run::overflow(&mut Context::new(view, &options.limits, findings));
    }
    has_room
}

/// Puts the staged components from `first` on into their surface.
pub fn define(transaction: &mut Transaction, view: View<'_>, id: SurfaceId, first: usize) {
    let Transaction {
        conversation,
        options,
        findings,
        staged,
        pieces,
        ..
    } = transaction;
    let components = &staged[first..];
    let context = &mut Context::new(view, &options.limits, findings);
    run::arriving(context, conversation[id].graph(), components);
    let tolerates_cycles = !options.levels.rejects(Code::Cycle);
    let growth = conversation.define(id, components, &options.limits, tolerates_cycles);
    let is_piece = pieces.is_some();
    run::defined(
        context,
        &Defined {
            surface: &conversation[id],
            components,
            growth,
            is_piece,
        },
    );
}

/// Lets the rules see a surface as the message would leave it.
#[inline]
pub fn check_change(
    transaction: &mut Transaction,
    view: View<'_>,
    surface: SurfaceId,
    first: usize,
    path: &[u8],
    token: Index,
) {
    let Transaction {
        conversation,
        options,
        findings,
        staged,
        ..
    } = transaction;
    let changed = Changed {
        components: &staged[first..],
        path,
        token,
    };
    let context = &mut Context::new(view, &options.limits, findings);
    run::changed(context, &mut conversation[surface], changed);
}

/// Gives a surface the message's components, and its first data.
#[inline(never)]
fn fill(transaction: &mut Transaction, view: View<'_>, surface: SurfaceId, data: Option<Document>) {
    let body = view.envelope.body;
    let turn = transaction.conversation.turn;
    let data = data.map(|document| Arc::new(StoredValue { document, turn }));
    let has_components = !transaction.staged.is_empty();
    let text = if has_components {
        view.tape.span(body).end
    } else {
        0
    };
    let bytes = text + data.as_deref().map_or(0, StoredValue::weight);
    if !admit(transaction, view, surface, bytes) {
        return;
    }
    if data.is_some() {
        transaction.conversation.write(surface, b"", data);
    }
    if has_components {
        define(transaction, view, surface, 0);
        check_change(transaction, view, surface, 0, b"", body);
    }
}

/// Only now that the root is named is it known what the relative paths under it mean.
#[inline(never)]
fn set_root(transaction: &mut Transaction, view: View<'_>, id: SurfaceId, token: Index) {
    let surface = &mut transaction.conversation[id];
    surface.recorder().prepare(0);
    let root = surface.recorder().intern(view.tape.name(token, &mut None));
    if surface.header.root.replace(root) != Some(root) {
        check_change(transaction, view, id, 0, b"", token);
    }
    admit(transaction, view, id, 0);
}

#[inline(never)]
fn write(transaction: &mut Transaction, view: View<'_>, id: SurfaceId, mut write: Write) {
    let Transaction {
        conversation,
        options,
        findings,
        destination,
        ..
    } = transaction;
    let turn = conversation.turn;
    let follows_unreadable = conversation.has_unreadable;
    let stored = write
        .value
        .take()
        .map(|document| Arc::new(StoredValue { document, turn }));
    let surface = &mut conversation[id];
    // Deleting what is not there does nothing, wherever it points.
    let has_effect = stored.is_some() || surface.data().root().get(&write.path).is_some();
    let outcome = if has_effect && !path::is_top(&write.path) {
        surface.data().probe(&write.path, surface.is_all_known())
    } else {
        Ok(None)
    };
    let value = stored.as_deref().map(StoredValue::value);
    let update = Update {
        write: &write,
        value,
        outcome,
        turn,
        follows_unreadable,
    };
    run::update(
        &mut Context::new(view, &options.limits, findings),
        surface,
        &update,
    );
    if outcome.is_err() {
        cold_path();
        // A rejected update might have cleared the way, but the renderer has not had it.
        if let Some(destination) = destination {
            destination.is_withheld |= surface.notes().has_path(&write.path);
        }
        return;
    }
    // A write that is bound to be undone is made only if it could show a further fault.
    let is_worth_making = findings.errors == 0 || surface.may_run_script_after(&write.path, value);
    let bytes = stored.as_deref().map_or(0, StoredValue::weight);
    if admit(transaction, view, id, bytes) && is_worth_making {
        transaction.conversation.write(id, &write.path, stored);
        check_change(transaction, view, id, 0, &write.path, write.value_token);
    }
}
