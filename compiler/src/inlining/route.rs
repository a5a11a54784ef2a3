//! Finds a call's target: from constants and types, from the class hierarchy, or by testing what the profile saw.

use seaway_vm::bytecode::Invoke;
use seaway_vm::{Assumed, ClassId, Constant, MethodId, Reason, Vm};
use smallvec::{SmallVec, smallvec};

use super::Site;
use crate::ir::{Bound, Dispatch, Graph, NodeId, Op};

const MAX_TESTED_TARGETS: usize = 4;
const MAX_CLASSES_PER_TARGET: usize = 3;
/// A test must pick out this share of the receivers that reach it.
const MIN_SHARE_TO_INLINE: f32 = 0.15;
/// With nothing to inline, a test only saves a search of the interface table.
const MIN_SHARE_TO_CALL: f32 = 0.3;
const MIN_FREQUENCY_TO_TEST: f32 = 0.02;
const MAX_PREDICTION_DEPTH: u32 = 4;

pub(crate) enum Route {
    Known(Assumed<Target>),
    /// The receivers that pass no test are dispatched, unless the tests cover all that have been seen.
    Tested {
        receivers: SmallVec<[Receivers; 2]>,
        is_complete: bool,
    },
}

impl Route {
    pub(crate) fn to(method: MethodId) -> Route {
        known(method, false)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub method: MethodId,
    /// It was reached through a method handle. It can be inlined, but only the handle can call it.
    pub is_linked: bool,
}

/// Some receivers that have one target.
pub(crate) struct Receivers {
    pub test: ReceiverTest,
    pub target: MethodId,
    pub share: f32,
}

pub(crate) enum ReceiverTest {
    Classes(SmallVec<[(ClassId, f32); 2]>),
    /// The receiver's vtable has the target at this offset.
    Vtable(u32),
    /// The receiver is below this class, and none of those overrides the target.
    Subclass(Assumed<ClassId>),
}

impl Graph<'_> {
    pub(crate) fn route(&mut self, site: &Site) -> Route {
        let (id, method) = (site.callee.method, self.vm.method(site.callee.method));
        if let Some(route) = self.route_handle(site) {
            return route;
        }
        if method.is_static || method.is_final || site.invoke == Invoke::Special {
            return known(id, false);
        }
        match self.bind(site.arguments[0], site.callee.named_class, id, site) {
            Some(Assumed { value, assumptions }) => {
                Route::Known(Assumed { value: Target { method: value, is_linked: false }, assumptions })
            }
            None => self.route_by_profile(site),
        }
    }

    /// How the receivers that no test picks out find their method.
    pub(crate) fn dispatch(&self, site: &Site) -> Dispatch {
        let is_monomorphic = site.profile.is_none_or(|it| it.classes.len() <= 1 && it.other_classes == 0.0);
        // The VM cannot find such a call in a frozen frame, which would then return into invalidated code.
        if site.invoke == Invoke::Virtual
            && self.vm.protocols().virtual_threads.is_none()
            && !is_monomorphic
            && let Some(class) = self.receiver_class(site.arguments[0], site.callee.named_class)
            && let Some(offset) = self.vm.vtable_offset(class, site.callee.method)
        {
            return Dispatch::Vtable(offset);
        }
        if site.invoke == Invoke::Interface { Dispatch::Interface } else { Dispatch::Virtual }
    }

    /// The target of one of the VM's linkers, whose handle or member name is constant.
    fn route_handle(&mut self, site: &Site) -> Option<Route> {
        let linker = self.vm.method(site.callee.method);
        if linker.code_size > 0 || self.vm.class(linker.holder).name != "java.lang.invoke.MethodHandle" {
            return None;
        }
        let link = match linker.name.as_str() {
            "invokeBasic" => site.arguments.first(),
            "linkToStatic" | "linkToSpecial" | "linkToVirtual" | "linkToInterface" => site.arguments.last(),
            // `linkToNative` leads to no Java method.
            _ => None,
        };
        let Constant::Object(link) = self.ty(*link?).constant()? else { return None };
        let id = self.vm.linked_method(link)?;
        let method = self.vm.method(id);
        if matches!(linker.name.as_str(), "linkToVirtual" | "linkToInterface") && !method.is_final {
            let Assumed { value, assumptions } = self.bind(site.arguments[0], method.holder, id, site)?;
            return Some(Route::Known(Assumed {
                value: Target { method: value, is_linked: true },
                assumptions,
            }));
        }
        Some(known(id, true))
    }

    /// The one method that the receiver's type and the class hierarchy leave.
    fn bind(
        &self,
        receiver: NodeId,
        named: ClassId,
        callee: MethodId,
        site: &Site,
    ) -> Option<Assumed<MethodId>> {
        let bound = self.ty(receiver).bound()?;
        let certain = |value| Assumed { value, assumptions: Vec::new() };
        if self.vm.class(bound.class).component.is_some() && site.invoke == Invoke::Virtual {
            return Some(certain(callee));
        }
        if bound.exact {
            return self.selected(bound.class, named, callee, site).map(certain);
        }
        self.vm.only_implementation(self.receiver_class(receiver, named)?, callee)
    }

    /// The lowest class, as opposed to interface, that a receiver is known to have below the one that a call names.
    fn receiver_class(&self, receiver: NodeId, named: ClassId) -> Option<ClassId> {
        let known = self.ty(receiver).bound().unwrap_or(Bound::any(self.vm)).class;
        let candidates = [Some(known).filter(|&known| self.lattice.is_subclass(known, named)), Some(named)];
        candidates.into_iter().flatten().find(|&class| !self.vm.class(class).is_interface)
    }

    fn selected(&self, receiver: ClassId, named: ClassId, callee: MethodId, site: &Site) -> Option<MethodId> {
        let caller = self.vm.method(self.scopes[site.position.scope].method).holder;
        self.lattice.is_subclass(receiver, named).then(|| self.vm.select_method(receiver, callee, caller))?
    }

    fn route_by_profile(&mut self, site: &Site) -> Route {
        let may_guard = self.may_speculate(site.position, Reason::TypeProfile);
        let (mut seen, others) = self.possible_receivers(site);
        let mut is_complete = others == 0.0 && may_guard;
        // A prediction comes from this compilation's context, while the profile mixes all callers.
        if let Some(class) = site.predicted.or_else(|| self.likely_class(site.arguments[0]))
            && may_guard
            && (seen.is_empty() || others > 0.0 || seen.iter().any(|row| row.0 == class))
        {
            (seen, is_complete) = (smallvec![(class, 1.0)], true);
        }
        let mut receivers = SmallVec::new();
        // Which of several classes come here may yet be found out, so those wait.
        if !(is_complete && seen.len() == 1) && (!site.is_late || site.frequency < MIN_FREQUENCY_TO_TEST) {
            return Route::Tested { receivers, is_complete: false };
        }
        let groups = self.group_by_target(site, &seen, &mut is_complete);
        let is_few = is_complete && groups.len() <= 2;
        let mut untested = 1.0;
        for (index, mut group) in groups.into_iter().enumerate() {
            let share = group.share / untested;
            let is_worth_a_test = is_few
                || (share >= MIN_SHARE_TO_CALL && site.invoke == Invoke::Interface)
                || (share >= MIN_SHARE_TO_INLINE
                    && self.is_expandable(&site.share(group.share), group.target));
            if index >= MAX_TESTED_TARGETS || !is_worth_a_test {
                is_complete = false;
                continue;
            }
            is_complete &= self.choose_test(site, &mut group);
            untested = (untested - group.share).max(f32::EPSILON);
            receivers.push(group);
        }
        if !is_complete && others > 0.0 {
            receivers.extend(self.unseen_identity_hashes(site, &receivers, others));
        }
        Route::Tested { is_complete: is_complete && !receivers.is_empty(), receivers }
    }

    /// A dispatch that lands in `Object.hashCode` goes through JNI, which costs as much as many tests.
    fn unseen_identity_hashes(&self, site: &Site, tested: &[Receivers], others: f32) -> Option<Receivers> {
        let target = site.callee.method;
        let is_tested = |it: &Receivers| it.target == target && matches!(it.test, ReceiverTest::Vtable(_));
        if !is_identity_hash(self.vm, target) || tested.iter().any(is_tested) {
            return None;
        }
        let offset = self.vm.vtable_offset(self.vm.runtime().classes.object, target)?;
        Some(Receivers { test: ReceiverTest::Vtable(offset), target, share: others / 2.0 })
    }

    /// The profile's classes that the receiver's type allows, and the share of those that it has no room for.
    fn possible_receivers(&self, site: &Site) -> (SmallVec<[(ClassId, f32); 4]>, f32) {
        let Some(profile) = site.profile else { return (SmallVec::new(), 0.0) };
        let bound = self.ty(site.arguments[0]).bound().unwrap_or(Bound::any(self.vm));
        let mut seen: SmallVec<[_; 4]> = profile
            .classes
            .iter()
            .copied()
            .filter(|row| Bound::exactly(row.0).class_implies(&self.lattice, bound))
            .collect();
        let total = (profile.other_classes + seen.iter().map(|row| row.1).sum::<f32>()).max(f32::EPSILON);
        seen.iter_mut().for_each(|row| row.1 /= total);
        (seen, profile.other_classes / total)
    }

    /// Groups the classes that were seen by the method that they select, commonest group first.
    fn group_by_target(
        &self,
        site: &Site,
        seen: &[(ClassId, f32)],
        is_complete: &mut bool,
    ) -> SmallVec<[Receivers; 2]> {
        let mut groups: SmallVec<[Receivers; 2]> = SmallVec::new();
        for &(class, share) in seen {
            let Some(target) = self.selected(class, site.callee.named_class, site.callee.method, site) else {
                *is_complete = false;
                continue;
            };
            match groups.iter_mut().find(|group| group.target == target) {
                Some(Receivers { test: ReceiverTest::Classes(classes), share: total, .. }) => {
                    classes.push((class, share));
                    *total += share;
                }
                _ => groups.push(Receivers {
                    test: ReceiverTest::Classes(smallvec![(class, share)]),
                    target,
                    share,
                }),
            }
        }
        groups.sort_by(|a, b| b.share.total_cmp(&a.share));
        groups
    }

    /// One test of the superclass, or else one look at the vtable, serves all the classes that inherit a method. Says whether the test takes them all.
    fn choose_test(&self, site: &Site, group: &mut Receivers) -> bool {
        let ReceiverTest::Classes(classes) = &mut group.test else { return true };
        let holder = self.vm.method(group.target).holder;
        let is_inherited = classes.len() > 1
            && !self.vm.class(holder).is_interface
            && self.vm.is_subtype(holder, site.callee.named_class);
        if let Some(Assumed { value, assumptions }) =
            is_inherited.then(|| self.vm.only_implementation(holder, site.callee.method)).flatten()
            && value == group.target
        {
            group.test = ReceiverTest::Subclass(Assumed { value: holder, assumptions });
            return true;
        }
        let is_shared =
            classes.len() > 1 && site.invoke == Invoke::Virtual && !self.vm.class(holder).is_interface;
        if let Some(offset) = is_shared.then(|| self.vm.vtable_offset(holder, site.callee.method)).flatten() {
            group.test = ReceiverTest::Vtable(offset);
            return true;
        }
        let takes_all = classes.len() <= MAX_CLASSES_PER_TARGET;
        classes.truncate(MAX_CLASSES_PER_TARGET);
        group.share = classes.iter().map(|row| row.1).sum();
        takes_all
    }

    fn is_expandable(&mut self, site: &Site, target: MethodId) -> bool {
        is_identity_hash(self.vm, target) || self.inlinable(site, target).is_ok()
    }

    /// The class of the one object that this compilation has stored in the field that a value is loaded from.
    fn likely_class(&self, value: NodeId) -> Option<ClassId> {
        let origin = self.likely_origin(value, MAX_PREDICTION_DEPTH)?;
        self.ty(origin).bound().filter(|bound| bound.exact).map(|bound| bound.class)
    }

    fn likely_origin(&self, value: NodeId, depth: u32) -> Option<NodeId> {
        let plain = self.uncast(value);
        let Op::Load(slice) = self.op(plain) else { return Some(value) };
        let holder = self.uncast(self.likely_origin(self.object_of(plain), depth.checked_sub(1)?)?);
        let Op::New(_) = self.op(holder) else { return None };
        let stores = self.users(holder).filter(|&user| self.op(user) == Op::Store(slice));
        let mut stores = stores.filter_map(|store| self.access(store)).filter(|store| store.base == holder);
        let (Some(only), None) = (stores.next(), stores.next()) else { return None };
        self.likely_origin(only.value?, depth - 1)
    }
}

fn known(method: MethodId, is_linked: bool) -> Route {
    Route::Known(Assumed { value: Target { method, is_linked }, assumptions: Vec::new() })
}

/// Whether a method is `Object.hashCode`, which has an intrinsic.
fn is_identity_hash(vm: &dyn Vm, method: MethodId) -> bool {
    let method = vm.method(method);
    method.holder == vm.runtime().classes.object && method.name == "hashCode"
}
