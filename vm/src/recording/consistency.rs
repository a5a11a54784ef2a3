//! What a compiler takes for granted of a VM's answers, checked for those that come from a file.
//!
//! Bytecode is left to typeflow, which trusts no source.

use std::collections::{BTreeMap, BTreeSet};

use super::Recording;
use super::mentions::{Mention, mentions};
use crate::bytecode::{self, Instruction, Invoke};
use crate::descriptor::{self, Signature};
use crate::{
    Body, Callee, Class, ClassId, Constant, Field, JavaType, Kind, Method, MethodId, ObjectId, Operand,
    SiteProfile, Vm,
};

/// The longest chain of supertypes and components, over which a compiler recurses.
const MAX_HEIGHT: usize = 1000;
const MAX_CODE_SIZE: u32 = 0xffff;
const MAX_PARAMETER_SLOTS: usize = 255;
/// No object or class structure comes near it, and sums of such offsets cannot overflow.
const MAX_OFFSET: u32 = 1 << 28;

type Checked = Result<(), String>;

fn require(holds: bool, flaw: &str) -> Checked {
    if holds { Ok(()) } else { Err(flaw.to_owned()) }
}

impl Recording {
    /// Each step relies on those before it.
    pub(super) fn check(&self) -> Checked {
        self.check_closed()?;
        self.check_hierarchy()?;
        super::layouts::check(&self.runtime, &self.protocols)?;
        self.check_known_classes()?;
        for (&id, class) in &self.classes {
            self.check_class(id, class).map_err(|flaw| format!("in class {}, {flaw}", class.name))?;
        }
        let in_method = |id| move |flaw| format!("in method {}, {flaw}", self.vm().method_name(id));
        for (&id, method) in &self.methods {
            check_method(method).map_err(in_method(id))?;
        }
        for (&id, body) in &self.answers.body {
            self.check_body(self.method(id), body).map_err(in_method(id))?;
        }
        self.check_selections()?;
        self.check_heap()
    }

    fn vm(&self) -> &dyn Vm {
        self
    }

    fn check_closed(&self) -> Checked {
        let missing = mentions(self).into_iter().find_map(|mention| match mention {
            Mention::Class(id) => (!self.classes.contains_key(&id)).then_some(("class", id.0)),
            Mention::Method(id) => (!self.methods.contains_key(&id)).then_some(("method", id.0)),
            Mention::Object(id) => (!self.objects.contains_key(&id)).then_some(("object", id.0)),
        });
        missing.map_or(Ok(()), |(kind, id)| Err(format!("it mentions {kind} {id} but does not describe it")))
    }

    /// A compiler walks up from a class to its supertypes and component, and would never leave a cycle.
    fn check_hierarchy(&self) -> Checked {
        let (mut entered, mut heights) = (BTreeSet::new(), BTreeMap::new());
        let mut pending: Vec<(ClassId, Step)> = self.classes.keys().map(|&id| (id, Step::Enter)).collect();
        while let Some((id, step)) = pending.pop() {
            let class = self.class(id);
            let component = class.component.and_then(|component| component.class);
            let above = class.interfaces.iter().copied().chain(class.superclass).chain(component);
            if step == Step::Finish {
                let height = above.map(|id| heights[&id] + 1).max().unwrap_or(0);
                if height > MAX_HEIGHT {
                    return Err(format!("the supertypes of class {} are over {MAX_HEIGHT} deep", class.name));
                }
                heights.insert(id, height);
            } else if entered.insert(id) {
                pending.push((id, Step::Finish));
                pending.extend(above.map(|id| (id, Step::Enter)));
            } else if !heights.contains_key(&id) {
                return Err(format!("class {} is its own supertype or component", class.name));
            }
        }
        Ok(())
    }

    fn check_known_classes(&self) -> Checked {
        let known = self.runtime.classes;
        let object = self.class(known.object);
        let is_root = object.superclass.is_none() && !object.is_final && !object.is_interface;
        let component = |class| self.class(class).component.map(|it| (it.kind, it.class));
        require(
            is_root
                && component(known.object_array) == Some((Kind::Reference, Some(known.object)))
                && component(known.boolean_array) == Some((Kind::Boolean, None))
                && [known.object, known.throwable, known.reference].map(component) == [None; 3],
            "the runtime's well-known classes are not what they stand for",
        )
    }

    fn check_class(&self, id: ClassId, class: &Class) -> Checked {
        let object = self.runtime.classes.object;
        let extends_a_class = class.superclass.is_some_and(|parent| {
            let parent = self.class(parent);
            !parent.is_interface && !parent.is_final && parent.component.is_none()
        });
        require(extends_a_class || id == object, "the superclass is missing, or cannot be extended")?;
        let is_interface = |&id: &ClassId| self.class(id).is_interface;
        require(class.interfaces.iter().all(is_interface), "a class stands among the interfaces")?;
        if let Some(component) = class.component {
            let has_class = component.class.is_some() == (component.kind == Kind::Reference);
            require(has_class && component.kind != Kind::Void, "the component is no type")?;
        }
        let is_size = |size: u32| size.is_multiple_of(8) && (8..MAX_OFFSET).contains(&size);
        require(class.instance_size.is_none_or(is_size), "the instance size is impossible")?;
        let offset = class.super_check_offset;
        require(offset.is_multiple_of(8) && offset < 4096, "the super check offset is impossible")
    }

    fn check_body(&self, method: &Method, body: &Body) -> Checked {
        let kinds = body.parameters.iter().map(|parameter| parameter.kind);
        require(kinds.eq(method.parameters.iter().copied()), "the body has other parameters")?;
        require(body.code.len() == method.code_size as usize, "the body has another size")?;
        let profile = body.profile.as_deref().unwrap_or_default();
        require(
            body.operands.is_sorted_by(|a, b| a.0 < b.0) && profile.is_sorted_by(|a, b| a.0 < b.0),
            "the operands or the profile are out of order",
        )?;
        for (bci, instruction) in bytecode::decode(&body.code).map_err(|error| error.to_string())? {
            let operand = body.operand(bci).map_or(Ok(()), |it| self.check_operand(&instruction, it));
            operand
                .and_then(|()| body.profile_at(bci).map_or(Ok(()), |site| check_profile(&instruction, site)))
                .map_err(|flaw| format!("at bci {bci}, {flaw}"))?;
        }
        Ok(())
    }

    fn check_operand(&self, instruction: &Instruction, operand: &Operand) -> Checked {
        let suits = match (instruction, operand) {
            (_, Operand::Field(field)) => return self.check_field(field),
            (&Instruction::Invoke(invoke), Operand::Callee(callee)) => self.can_call(invoke, callee),
            (Instruction::New, &Operand::Class(class)) => self.class(class).component.is_none(),
            (&Instruction::NewArray { dimensions }, &Operand::Class(class)) => {
                let array = JavaType { kind: Kind::Reference, class: Some(class) };
                std::iter::successors(Some(array), |it| self.class(it.class?).component).count()
                    > dimensions.into()
            }
            (Instruction::Invoke(_), Operand::Unresolved(_)) => true,
            (
                Instruction::LoadConstant | Instruction::GetField { .. } | Instruction::PutField { .. },
                Operand::Unresolved(unresolved),
            ) => unresolved.kind != Kind::Void,
            (_, Operand::Unresolved(unresolved)) => unresolved.kind == Kind::Reference,
            _ => true,
        };
        require(suits, "the operand does not suit the instruction")
    }

    fn can_call(&self, invoke: Invoke, callee: &Callee) -> bool {
        let method = self.method(callee.method);
        // A virtual call of a method handle is linked to a static adapter.
        let has_receiver = match invoke {
            Invoke::Static | Invoke::Dynamic => method.is_static,
            Invoke::Special | Invoke::Interface => !method.is_static,
            Invoke::Virtual => true,
        };
        let takes = |appendix: Constant| method.parameters.last() == Some(&appendix.kind());
        has_receiver
            && callee.result.kind.on_stack() == method.result.on_stack()
            && callee.appendix.is_none_or(takes)
    }

    fn check_field(&self, field: &Field) -> Checked {
        let kind = field.declared.kind;
        let is_possible = kind != Kind::Void
            && field.offset.is_multiple_of(self.runtime.size_of(kind))
            && (self.runtime.objects.array_length..MAX_OFFSET).contains(&field.offset)
            && field.constant.is_none_or(|constant| constant.kind() == kind.on_stack());
        require(is_possible, "has an impossible type, offset or value")
            .map_err(|flaw| format!("field {} {flaw}", field.name))
    }

    fn check_selections(&self) -> Checked {
        let selected = self.answers.select_method.iter().map(|(&(_, callee, _), &method)| (callee, method));
        let only = self.answers.only_implementation.iter().map(|(&(_, callee), it)| (callee, it.value));
        let shape = |id: MethodId| {
            let method = self.method(id);
            (method.is_static, &method.parameters, method.result)
        };
        if let Some(pair) = selected.chain(only).find(|&(callee, method)| shape(callee) != shape(method)) {
            let [callee, method] = [pair.0, pair.1].map(|id| self.vm().method_name(id));
            return Err(format!("a call of {callee} selects {method}, which has another signature"));
        }
        let is_slot = |&offset: &u32| offset.is_multiple_of(8) && offset < MAX_OFFSET;
        require(self.answers.vtable_offset.values().all(is_slot), "a vtable offset is impossible")
    }

    fn check_heap(&self) -> Checked {
        for (id, object) in &self.objects {
            let is_array = self.class(object.class).component.is_some();
            if object.array_length.is_some_and(|length| length < 0 || !is_array) {
                return Err(format!("object {} has an impossible length", id.0));
            }
        }
        for (&(object, offset, kind), value) in &self.answers.value_at {
            if value.kind() != kind.on_stack() {
                return Err(format!("object {} holds a value of another kind at offset {offset}", object.0));
            }
        }
        let is_throwable = |&object: &ObjectId| {
            self.vm().is_subtype(self.object(object).class, self.runtime.classes.throwable)
        };
        require(
            self.answers.shared_exception.values().all(is_throwable),
            "a shared exception is no Throwable",
        )?;
        self.answers.instance_fields.values().flatten().try_for_each(|field| self.check_field(field))
    }
}

#[derive(PartialEq)]
enum Step {
    Enter,
    Finish,
}

fn check_method(method: &Method) -> Checked {
    let agrees = Signature::parse(&method.descriptor).is_some_and(|signature| {
        let kinds = signature.parameters.iter().map(|parameter| descriptor::kind(parameter));
        kinds.eq(method.parameters.iter().copied())
            && descriptor::kind(signature.result) == method.result
            && signature.parameter_slots() <= MAX_PARAMETER_SLOTS
    });
    require(agrees, "the descriptor is malformed, or disagrees with the parameters and result")?;
    require(method.code_size <= MAX_CODE_SIZE, "the code is over 65535 bytes long")
}

fn check_profile(instruction: &Instruction, site: &SiteProfile) -> Checked {
    let successors = match instruction {
        Instruction::Switch(switch) => switch.cases.len() + 1,
        _ => 1,
    };
    let classes = site.classes.iter().map(|&(_, share)| share);
    let mut shares = site.probabilities.iter().copied().chain(classes).chain([site.other_classes]);
    // A sum of shares may be rounded up.
    let is_possible = [0, successors].contains(&site.probabilities.len())
        && shares.all(|share| (0.0..1.001).contains(&share));
    require(is_possible, "the profile is impossible")
}
