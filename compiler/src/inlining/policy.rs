//! Weighs what inlining a method gains against the code and the compile time that it costs.
//!
//! The gain is the call's frequency, more if an argument will fold, has a known class or need not be allocated. The
//! cost is the size of those parts of the method that have run, and rises as the graph grows.

use seaway_vm::controls::{InlineOrder, InlineSizes};
use seaway_vm::{MethodId, Request};

use super::Site;
use super::reached::reached_size;
use crate::ir::{Cause, Graph, Op};
use crate::typeflow::Typeflow;
use crate::{Bailout, NormalEntry, parse};

/// Sizes are bytes of bytecode. An accessor is no larger than the call that it replaces.
const TRIVIAL_SIZE: u32 = 8;
/// What the parser inlines without knowing frequencies.
const SMALL_SIZE: u32 = 35;
/// The limit for a call that runs once for each entry. It goes with the square root of the gain.
const USUAL_SIZE: f32 = 320.0;
const LARGEST_SIZE: f32 = 700.0;
/// Code that has never run counts for this many times less. It is not parsed, but it may yet come to life.
const UNREACHED_DISCOUNT: u32 = 8;
/// The same for code behind a rare branch, whose own calls will not be inlined.
const RARE_DISCOUNT: u32 = 4;
const RARE_PROBABILITY: f32 = 0.02;
const COLD_FREQUENCY: f32 = 0.01;
/// In a graph of this many nodes, the limits are halved.
const HALVING_NODES: f32 = 1400.0;
/// Beyond this even a method that asks for it is not inlined.
const MAX_NODES: usize = 20_000;
/// Methods that ask to be inlined do not count towards this.
const MAX_DEPTH: u32 = 26;
/// Chains of method handles are deep, and cost nothing.
const MAX_FORCED_DEPTH: u32 = 60;
/// The most that a compile command can have inlined at one call, as with C2.
const MAX_ORDERED_SIZE: u32 = 8000;
/// Where the VM's flags give the sizes, a call is hot from this frequency on, as it is for C2.
const HOT_FREQUENCY: f32 = 0.25;
const GAIN_PER_ALLOCATION: f32 = 3.0;
const GAIN_PER_CONSTANT: f32 = 0.5;
/// For an argument of a known class, if the callee takes any object. Its own profile then mixes all its callers.
const GAIN_PER_CLASS: f32 = 2.0;

impl<'vm> Graph<'vm> {
    /// The typeflow of a method that should be inlined at a site, and the reason either way.
    pub(crate) fn inlinable(
        &mut self,
        site: &Site,
        target: MethodId,
    ) -> Result<(&'vm Typeflow<'vm>, Cause), Cause> {
        let reason = self.weigh(site, target)?;
        if self.vm.has_breakpoint(target) {
            return Err(Cause::Breakpoint);
        }
        if self.vm.body(target).is_some_and(|body| self.keeps_trapping(body)) {
            return Err(Cause::KeepsTrapping);
        }
        let (vm, request) = (self.vm, Request { method: target, osr_bci: None, ..self.request });
        let storage = self.storage;
        let analyse = || {
            let flow = storage.analyse(&request, &NormalEntry).map_err(|bailout| match bailout {
                Bailout::NoBytecode => Cause::CalleeUnlinked,
                _ => Cause::CalleeUncompilable,
            })?;
            let method = flow.code.method;
            if method.is_synchronized && method.is_static && vm.mirror(method.holder).is_none() {
                return Err(Cause::UnknownMonitor);
            }
            // With no profile to prune the way there, an unresolved operand would cost the caller its code.
            let would_trap = flow.code.body.profile.is_none() && flow.is_cut();
            if would_trap && !method.force_inline { Err(Cause::CalleeUnresolved) } else { Ok(flow) }
        };
        Ok(((*self.parsed.flows.entry(target).or_insert_with(analyse))?, reason))
    }

    fn weigh(&mut self, site: &Site, target: MethodId) -> Result<Cause, Cause> {
        let method = self.vm.method(target);
        let callers = std::iter::successors(Some(self.scopes[site.position.scope]), |scope| {
            Some(self.scopes[scope.caller?.scope])
        });
        let depth = callers.clone().count() as u32;
        let chosen = callers.clone().filter(|scope| !self.vm.method(scope.method).force_inline);
        let activations = callers.filter(|scope| scope.method == target).count();
        let is_throwable = || self.vm.is_subtype(method.holder, self.vm.runtime().classes.throwable);
        let knows_vectors = parse::knows_its_vectors(self, target, &site.arguments);
        let (controls, order) = (self.vm.controls(), self.vm.inline_order(target));
        let is_ordered = order == Some(InlineOrder::Always) && method.code_size <= MAX_ORDERED_SIZE;
        // The compiled method itself counts towards `chosen_depth`.
        let most_depth = controls.inline_depth.unwrap_or(MAX_DEPTH - 1);
        let is_too_deep = depth > most_depth && chosen.count() as u32 > most_depth;
        let fits_flags = controls.inline_sizes.map(|sizes| method.code_size <= allowed_size(sizes, site));
        match () {
            () if method.code_size == 0 => Err(Cause::NoBytecode),
            () if parse::falls_back_on_call(self.vm, target) => Err(Cause::RoutineFallback),
            () if knows_vectors == Some(false) => Err(Cause::UnknownSpecies),
            () if order == Some(InlineOrder::Never) => Err(Cause::ForbiddenInline),
            () if method.never_inline && !is_ordered => Err(Cause::NeverInline),
            () if self.size() > MAX_NODES => Err(Cause::GraphTooLarge),
            () if depth >= MAX_FORCED_DEPTH => Err(Cause::TooDeep),
            () if knows_vectors == Some(true) => Ok(Cause::VectorOperation),
            // One adapter serves many handles, so its recursion is only apparent.
            () if method.force_inline && (activations <= 1 || self.is_about_constant(site)) => {
                Ok(Cause::ForcedInline)
            }
            () if activations > 1 => Err(Cause::Recursive),
            () if is_too_deep && (is_ordered || controls.inline_depth.is_some()) => Err(Cause::TooDeep),
            () if is_ordered => Ok(Cause::OrderedInline),
            () if fits_flags == Some(false) => Err(Cause::BeyondFlags),
            () if method.name == "<init>" && is_throwable() => Err(Cause::ExceptionConstructor),
            () if method.code_size <= TRIVIAL_SIZE => Ok(Cause::Trivial),
            () if is_too_deep => Err(Cause::TooDeep),
            () if site.profile.is_some_and(|profile| profile.count == Some(0)) => Err(Cause::UnseenCall),
            () if self.gain(site) < COLD_FREQUENCY => Err(Cause::ColdCall),
            () if !site.is_late && activations > 0 => Err(Cause::Recursive),
            () if !site.is_late && method.code_size > SMALL_SIZE => Err(Cause::NotSmall),
            () if fits_flags == Some(true) => Ok(Cause::WithinFlags),
            () if site.profile.is_none() && method.code_size > SMALL_SIZE => Err(Cause::UnprofiledCall),
            () => self.weigh_size(site, target),
        }
    }

    fn weigh_size(&mut self, site: &Site, target: MethodId) -> Result<Cause, Cause> {
        let (whole, limit) = (self.vm.method(target).code_size, self.size_limit(site) as u32);
        // Asking for a body takes time, so the whole size is tried first.
        match () {
            () if whole <= limit.min(SMALL_SIZE) => Ok(Cause::Small),
            () if whole <= limit => Ok(Cause::HotCall),
            () if site.is_late
                && whole / UNREACHED_DISCOUNT < limit
                && self.inlined_size(target) <= limit =>
            {
                Ok(Cause::MostlyUnreached)
            }
            () => Err(Cause::CalleeTooLarge),
        }
    }

    /// What a method counts for, in bytes of bytecode.
    fn inlined_size(&mut self, target: MethodId) -> u32 {
        let vm = self.vm;
        *self.parsed.sizes.entry(target).or_insert_with(|| {
            let whole = vm.method(target).code_size;
            let [usual, reached] = [RARE_PROBABILITY, 0.0]
                .map(|least| vm.body(target).and_then(|body| reached_size(body, least)).unwrap_or(whole));
            usual + (reached - usual) / RARE_DISCOUNT + whole.saturating_sub(reached) / UNREACHED_DISCOUNT
        })
    }

    fn is_about_constant(&self, site: &Site) -> bool {
        site.arguments
            .iter()
            .any(|&argument| matches!(self.op(argument), Op::Constant(seaway_vm::Constant::Object(_))))
    }

    pub(crate) fn gain(&self, site: &Site) -> f32 {
        let callee = self.vm.method(site.callee.method);
        let parameters = callee.descriptor.split(')').next().unwrap_or_default();
        let has_object_parameter = parameters.contains("Ljava/lang/Object;");
        let bonus = site.arguments.iter().enumerate().map(|(position, &argument)| {
            match self.op(self.uncast(argument)) {
                Op::New(_) | Op::Build(_) => GAIN_PER_ALLOCATION,
                Op::Constant(_) => GAIN_PER_CONSTANT,
                _ if has_object_parameter
                    && (callee.is_static || position > 0)
                    && self.ty(argument).bound().is_some_and(|bound| bound.exact) =>
                {
                    GAIN_PER_CLASS
                }
                _ => 0.0,
            }
        });
        site.frequency * (1.0 + bonus.sum::<f32>())
    }

    fn size_limit(&self, site: &Site) -> f32 {
        let crowding = 1.0 + (self.size() as f32 / HALVING_NODES).powi(2);
        let usual = USUAL_SIZE * self.gain(site).sqrt();
        let limit = usual.min(4.0 * LARGEST_SIZE / crowding.sqrt()).min(LARGEST_SIZE * crowding) / crowding;
        // However large the graph, a small method takes hardly more room than its call.
        limit.max(usual.min(SMALL_SIZE as f32))
    }

    /// About how many nodes are live.
    fn size(&self) -> usize {
        let (live, capacity) = self.parsed.census;
        live + self.capacity() - capacity
    }
}

/// The parser only guesses at frequencies, so a hot call waits for the `inline` pass.
fn allowed_size(sizes: InlineSizes, site: &Site) -> u32 {
    if site.is_late && site.frequency >= HOT_FREQUENCY { sizes.hot } else { sizes.usual.min(sizes.hot) }
}
