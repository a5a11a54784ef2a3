//! An offline VM that answers as a live one might, by what a case says is given.
//!
//! | Above a line | Means |
//! |---|---|
//! | `failed REASON` | Its speculations of that kind have failed, several times |
//! | `ran N`, `taken P..`, `receiver CLASS` | Its profile: a count, the probabilities of a branch or switch, one class |
//! | `unresolved` | Its call, of a static method with no arguments and no result, is not linked |
//!
//! | Above any line of a method | Means |
//! |---|---|
//! | `no body`, `invalid`, `dontinline` | It is not linked, does not decode, or must not be inlined |
//! | `breakpoint`, `always inline`, `never inline` | What a debugger or a directive has asked for it |
//! | `osr`, `without PASS`, `a debugger` | How it is compiled |
//! | `sve`, `shared exceptions`, `size flags` | What the VM has while it is compiled |
//!
//! A nested class named `Uninitialized` is that, `Unmirrored` has no `Class` object, and `VectorSupport` stands for the
//! JDK's.

use seaway::classpath::OfflineVm;
use seaway::vm::bytecode::decode;
use seaway::vm::code::ImplicitException;
use seaway::vm::controls::{Controls, InlineOrder, InlineSizes};
use seaway::vm::protocols::{IntrinsicDetails, VectorApi};
use seaway::vm::*;

use crate::Comments;

const REASONS: [Reason; 5] =
    [Reason::NullCheck, Reason::TypeProfile, Reason::Hoisted, Reason::Interpret, Reason::LoopLimit];

/// What is given about the lines of one file.
pub(crate) struct Facts<'a> {
    pub class: &'a str,
    pub given: Comments,
}

pub(crate) struct Staged<'a> {
    vm: &'a OfflineVm<'a>,
    facts: &'a Facts<'a>,
    compiled: MethodId,
    protocols: Protocols,
}

/// An answer must outlive the question, and a test is soon over.
fn keep<T>(answer: T) -> &'static T {
    Box::leak(Box::new(answer))
}

impl<'a> Staged<'a> {
    pub(crate) fn new(vm: &'a OfflineVm<'a>, facts: &'a Facts, compiled: MethodId) -> Staged<'a> {
        let vector_api = Some(VectorApi { has_unsigned_cast: false, has_shuffles_of_bytes: true });
        let details =
            IntrinsicDetails { is_cloneable_bit: 0, unsafe_access_flag: 0, vector_api, mounting: None };
        let mut protocols = vm.protocols().clone();
        protocols.intrinsics = Some(details);
        Staged { vm, facts, compiled, protocols }
    }

    /// None unless the method is in the file.
    pub(crate) fn lines(&self, method: MethodId) -> Vec<u32> {
        let is_own =
            self.vm.class(self.vm.method(method).holder).name.split('$').next() == Some(self.facts.class);
        let body = is_own.then(|| self.vm.body(method)).flatten();
        body.iter().flat_map(|body| &body.lines).map(|line| line.1).collect()
    }

    pub(crate) fn given(&self, method: MethodId) -> Vec<&str> {
        let lines = self.lines(method).into_iter();
        lines.filter_map(|line| self.facts.given.get(&line)).flatten().map(String::as_str).collect()
    }

    fn is_named(&self, class: ClassId, name: &str) -> bool {
        self.vm.class(class).name == format!("{}${name}", self.facts.class)
    }

    fn apply(&self, fact: &str, bci: Bci, body: &mut Body) {
        fn profile(body: &mut Body, bci: Bci) -> &mut SiteProfile {
            let sites = body.profile.get_or_insert_default();
            if sites.last().is_none_or(|site| site.0 != bci) {
                sites.push((bci, SiteProfile::default()));
            }
            &mut sites.last_mut().unwrap().1
        }
        match fact.split_once(' ').unwrap_or((fact, "")) {
            ("failed", name) => {
                let reason = *REASONS.iter().find(|reason| reason.name() == name).unwrap();
                body.failures.push(Failure { bci, reason, count: 4 });
            }
            ("ran", count) => profile(body, bci).count = Some(count.parse().unwrap()),
            ("taken", shares) => {
                let site = profile(body, bci);
                site.count = Some(10_000);
                site.probabilities = shares.split(' ').map(|share| share.parse().unwrap()).collect();
            }
            ("receiver", class) => {
                let site = profile(body, bci);
                site.count = Some(10_000);
                site.classes = vec![(self.vm.class_named(class).unwrap(), 1.0)];
            }
            ("unresolved", _) => {
                let unresolved = Unresolved { name: "absent".into(), argument_slots: 0, kind: Kind::Void };
                body.operands
                    .iter_mut()
                    .filter(|it| it.0 == bci)
                    .for_each(|it| it.1 = Operand::Unresolved(unresolved.clone()));
            }
            ("invalid", _) => body.code[bci as usize] = 0xff,
            _ => {}
        }
    }
}

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        $(fn $name(&self, $($argument: $ty),*) -> $result { self.vm.$name($($argument),*) })*
    };
}

impl Vm for Staged<'_> {
    fn body(&self, method: MethodId) -> Option<&Body> {
        let (plain, given) = (self.vm.body(method)?, self.given(method));
        if given.is_empty() || given.contains(&"no body") {
            return given.is_empty().then_some(plain);
        }
        let mut body = plain.clone();
        for (bci, _) in decode(&plain.code).unwrap() {
            let line = plain.lines.iter().filter(|line| line.0 <= bci).max().unwrap().1;
            self.facts
                .given
                .get(&line)
                .into_iter()
                .flatten()
                .for_each(|fact| self.apply(fact, bci, &mut body));
        }
        Some(keep(body))
    }

    fn method(&self, method: MethodId) -> &Method {
        let plain = self.vm.method(method);
        match self.given(method).contains(&"dontinline") {
            true => keep(Method { never_inline: true, ..plain.clone() }),
            false => plain,
        }
    }

    fn class(&self, class: ClassId) -> &Class {
        let plain = self.vm.class(class);
        match plain.name.ends_with("$VectorSupport") {
            true => keep(Class {
                name: "jdk.internal.vm.vector.VectorSupport".into(),
                has_loader: false,
                ..plain.clone()
            }),
            false => plain,
        }
    }

    fn controls(&self) -> &Controls {
        let has_sizes = self.given(self.compiled).contains(&"size flags");
        keep(Controls {
            inline_sizes: has_sizes.then_some(InlineSizes { usual: 20, hot: 20 }),
            ..Controls::default()
        })
    }

    fn inline_order(&self, method: MethodId) -> Option<InlineOrder> {
        self.given(method).into_iter().find_map(|fact| match fact {
            "always inline" => Some(InlineOrder::Always),
            "never inline" => Some(InlineOrder::Never),
            _ => None,
        })
    }

    fn has_breakpoint(&self, method: MethodId) -> bool {
        self.given(method).contains(&"breakpoint")
    }

    fn protocols(&self) -> &Protocols {
        &self.protocols
    }

    fn processor(&self) -> Processor {
        match self.given(self.compiled).contains(&"sve") {
            true => Cpu::NeoverseV1.processor(),
            false => self.vm.processor(),
        }
    }

    fn init_state(&self, class: ClassId) -> InitState {
        if self.is_named(class, "Uninitialized") { InitState::Incomplete } else { self.vm.init_state(class) }
    }

    fn mirror(&self, class: ClassId) -> Option<ObjectId> {
        self.vm.mirror(class).filter(|_| !self.is_named(class, "Unmirrored"))
    }

    /// Nothing runs, so any object will do.
    fn shared_exception(&self, _: ImplicitException) -> Option<ObjectId> {
        let has_them = self.given(self.compiled).contains(&"shared exceptions");
        self.vm.mirror(self.vm.runtime().classes.object).filter(|_| has_them)
    }

    forward! {
        fn runtime() -> &Runtime;
        fn object(object: ObjectId) -> &Object;
        fn select_method(receiver: ClassId, callee: MethodId, caller: ClassId) -> Option<MethodId>;
        fn only_implementation(receiver: ClassId, callee: MethodId) -> Option<Assumed<MethodId>>;
        fn only_concrete_subtype(class: ClassId) -> Option<Assumed<ClassId>>;
        fn has_no_finalizable_subclass(class: ClassId) -> bool;
        fn vtable_offset(receiver: ClassId, callee: MethodId) -> Option<u32>;
        fn value_at(object: ObjectId, offset: u32, kind: Kind) -> Option<Constant>;
        fn instance_fields(class: ClassId) -> Option<Vec<Field>>;
        fn boot_class(name: &str) -> Option<ClassId>;
    }
}
