//! Puts a [`Body`] together in at most two round trips: one for its code and profile, and one for whatever those
//! refer to that is not cached.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use seaway_vm::{
    Bci, Body, Callee, CatchType, ClassId, Field, Handler, JavaType, Kind, LocalName, MethodId, ObjectId,
    Operand, Unresolved, Vm,
};

use super::links::{Handle, Link, Outline};
use super::profile::RawProfile;
use super::{LiveVm, Trouble};
use crate::wire::{self, Item, ItemKind};

const NEW: u8 = 187;

impl LiveVm<'_> {
    pub(super) fn fetch_body(&self, method: MethodId) -> Result<Option<Body>, Trouble> {
        let cached = self.links.outlines.borrow().get(&method).cloned();
        let question = wire::FetchBody {
            method,
            wants_outline: cached.is_none(),
            wants_source_names: self.wants_source_names,
            is_root: method == self.root,
        };
        let Some(wire::Body { outline, profile }) = self.connection.ask(&question)? else { return Ok(None) };
        let Some(outline) = outline.map(take_outline).transpose()?.map(Rc::new).or(cached) else {
            return Ok(None);
        };
        self.links.outlines.borrow_mut().insert(method, outline.clone());
        let profile = profile.and_then(|wire::Profile { records, ordered_size }| {
            RawProfile::parse(&records, ordered_size as usize, self.facts.profile_layout)
        });

        let parameter = |index: usize| Item { kind: ItemKind::Parameter, index: index as u32 };
        let row = |offset| Item { kind: ItemKind::ProfileRow, index: offset };
        let parameters = self.method(method).parameters.iter().copied().enumerate();
        let items = (outline.operands.iter().map(|operand| operand.1))
            .chain(outline.catch_types.iter().flatten().copied())
            .chain(
                parameters
                    .clone()
                    .filter(|&(_, kind)| kind == Kind::Reference)
                    .map(|(index, _)| parameter(index)),
            )
            .chain(profile.iter().flat_map(RawProfile::class_offsets).map(row));
        let links = self.resolve(method, items)?;
        let class_of = |item| match links.get(&item) {
            Some(&Link::Class(class)) => Some(class),
            _ => None,
        };

        let mut body = outline.body.clone();
        body.parameters =
            parameters.map(|(index, kind)| JavaType { kind, class: class_of(parameter(index)) }).collect();
        for (handler, item) in body.handlers.iter_mut().zip(&outline.catch_types) {
            handler.catches = match item.map(class_of) {
                None => CatchType::Any,
                Some(Some(class)) if class == self.runtime().classes.throwable => CatchType::Any,
                Some(Some(class)) => CatchType::Class(class),
                Some(None) => CatchType::Unresolved,
            };
        }
        let operand =
            |&(bci, item): &(Bci, Item)| (bci, self.operand(body.code[bci as usize], &links[&item]));
        body.operands = outline.operands.iter().map(operand).collect();
        body.profile = profile.map(|profile| profile.finish(|offset| class_of(row(offset))));
        body.failures = self.history.failures(method);
        Ok(Some(body))
    }

    fn resolve(
        &self,
        method: MethodId,
        items: impl Iterator<Item = Item>,
    ) -> Result<FxHashMap<Item, Link>, Trouble> {
        let holder = self.method(method).holder;
        let mut cache = self.links.resolved.borrow_mut();
        let mut links = FxHashMap::default();
        let mut unknown = Vec::new();
        for item in items {
            links.entry(item).or_insert_with(|| {
                cache.get(&(item.scope(method, holder), item)).cloned().unwrap_or_else(|| {
                    unknown.push(item);
                    Link::Absent
                })
            });
        }
        if unknown.is_empty() {
            return Ok(links);
        }
        let question = wire::Resolve { method, items: unknown };
        for (link, item) in self.connection.ask(&question)?.into_iter().map(Link::from).zip(question.items) {
            if link.is_lasting(item) {
                cache.insert((item.scope(method, holder), item), link.clone());
            }
            links.insert(item, link);
        }
        Ok(links)
    }

    fn operand(&self, opcode: u8, link: &Link) -> Operand {
        let object = |handle: ObjectId| self.object_id(Handle(handle.0));
        let constant = |constant| self.local_constant(constant);
        let unresolved = |name: &str| {
            Operand::Unresolved(Unresolved { name: name.into(), argument_slots: 0, kind: Kind::Reference })
        };
        match link {
            &Link::Constant(value) => Operand::Constant(constant(value)),
            &Link::Class(class) if opcode == NEW && !self.can_instantiate(class) => {
                unresolved(&self.class(class).name)
            }
            &Link::Class(class) => Operand::Class(class),
            Link::Field(field) => Operand::Field(Field {
                static_base: field.static_base.map(object),
                constant: field.constant.map(constant),
                ..field.clone()
            }),
            Link::Callee(callee) => {
                Operand::Callee(Callee { appendix: callee.appendix.map(constant), ..*callee })
            }
            Link::Unresolved(operand) => Operand::Unresolved(operand.clone()),
            Link::Absent => unresolved(""),
        }
    }

    fn can_instantiate(&self, id: ClassId) -> bool {
        let class = self.class(id);
        !class.is_abstract
            && !class.is_interface
            && class.component.is_none()
            && id != self.facts.mirror_class
    }
}

fn take_outline(outline: wire::Outline) -> Result<Outline, Trouble> {
    let handlers = outline.handlers.into_iter().map(|wire::Handler { start, end, target, class_index }| {
        let catch_type = (class_index != 0).then_some(Item { kind: ItemKind::Class, index: class_index });
        (Handler { start, end, target, catches: CatchType::Any }, catch_type)
    });
    let (handlers, catch_types) = handlers.unzip();
    let local_name =
        |wire::LocalName { slot, start, end, name }| LocalName { slot: slot as u16, start, end, name };
    let mut lines: Vec<_> = outline.lines.iter().map(|line| (line.bci, line.number)).collect();
    lines.sort_unstable();
    let body = Body {
        code: outline.code,
        max_locals: outline.max_locals as u16,
        // The VM's figure has a slot to spare for an appendix.
        max_stack: outline.max_stack.try_into().unwrap_or(u16::MAX),
        handlers,
        local_names: outline.local_names.into_iter().map(local_name).collect(),
        lines,
        ..Body::default()
    };
    Outline::new(body, catch_types)
        .map_err(|error| Trouble::Refused(format!("the bytecode is malformed: {error}")))
}
