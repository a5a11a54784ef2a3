//! Weighs what inlining a method gains against the code and the compile time that it costs.
//!
//! The gain is the call's frequency, more if an argument will fold or need not be allocated. The cost is the
//! method's size, and rises as the graph grows.

use seaway_vm::{MethodId, Request};

use super::Site;
use crate::ir::{Graph, Op};
use crate::typeflow::Typeflow;
use crate::{Bailout, NormalEntry, parse};

/// Sizes are bytes of bytecode. An accessor is no larger than the call that it replaces.
const TRIVIAL_SIZE: u32 = 8;
/// What the parser inlines without knowing frequencies.
const SMALL_SIZE: u32 = 35;
/// The limit for a call that runs once for each entry. It goes with the square root of the gain.
const USUAL_SIZE: f32 = 260.0;
const LARGEST_SIZE: f32 = 700.0;
const COLD_FREQUENCY: f32 = 0.01;
/// In a graph of this many nodes, the limits are halved.
const HALVING_NODES: f32 = 1500.0;
/// Beyond this even a method that asks for it is not inlined.
const MAX_NODES: usize = 20_000;
const MAX_DEPTH: u32 = 18;
/// Chains of method handles are deep, and cost nothing.
const MAX_FORCED_DEPTH: u32 = 60;
const GAIN_PER_ALLOCATION: f32 = 3.0;
const GAIN_PER_CONSTANT: f32 = 0.5;

impl<'vm> Graph<'vm> {
    /// The typeflow of a method that should be inlined at a site, and the reason either way.
    pub(crate) fn inlinable(
        &mut self,
        site: &Site,
        target: MethodId,
    ) -> Result<(&'vm Typeflow<'vm>, &'static str), &'static str> {
        let reason = self.weigh(site, target)?;
        if self.vm.body(target).is_some_and(|body| self.keeps_trapping(body)) {
            return Err("it keeps trapping");
        }
        let (vm, request) = (self.vm, Request { method: target, osr_bci: None, ..self.request });
        let storage = self.storage;
        let analyse = || {
            let flow = storage.analyse(&request, &NormalEntry).map_err(|bailout| match bailout {
                Bailout::NoBytecode => "its class is not linked",
                _ => "it cannot be compiled",
            })?;
            let method = flow.code.method;
            if method.is_synchronized && method.is_static && vm.mirror(method.holder).is_none() {
                return Err("the object that it locks is unknown");
            }
            // With no profile to prune the way there, an unresolved operand would cost the caller its code.
            let would_trap = flow.code.body.profile.is_none() && flow.is_cut();
            if would_trap && !method.force_inline {
                Err("it has not run far enough to be linked")
            } else {
                Ok(flow)
            }
        };
        Ok(((*self.parsed.flows.entry(target).or_insert_with(analyse))?, reason))
    }

    fn weigh(&self, site: &Site, target: MethodId) -> Result<&'static str, &'static str> {
        let method = self.vm.method(target);
        let callers = std::iter::successors(Some(self.scopes[site.position.scope]), |scope| {
            Some(self.scopes[scope.caller?.scope])
        });
        let depth = callers.clone().count() as u32;
        let activations = callers.filter(|scope| scope.method == target).count();
        let is_throwable = || self.vm.is_subtype(method.holder, self.vm.runtime().classes.throwable);
        let knows_vectors = parse::knows_its_vectors(self, target, &site.arguments);
        match () {
            () if method.code_size == 0 => Err("it has no bytecode"),
            () if parse::falls_back_on_call(self.vm, target) => {
                Err("a routine of the VM does its usual work")
            }
            () if knows_vectors == Some(false) => {
                Err("it is an intrinsic only for a constant operation and species")
            }
            () if method.never_inline => Err("it asks not to be inlined"),
            () if self.size() > MAX_NODES => Err("the graph is too large"),
            () if depth >= MAX_FORCED_DEPTH => Err("it is too deep"),
            () if knows_vectors == Some(true) => Ok("it is an operation on vectors"),
            // One adapter serves many handles, so its recursion is only apparent.
            () if method.force_inline && (activations <= 1 || self.is_about_constant(site)) => {
                Ok("it asks to be inlined")
            }
            () if activations > 1 => Err("it is recursive"),
            () if method.name == "<init>" && is_throwable() => Err("it constructs an exception"),
            () if method.code_size <= TRIVIAL_SIZE => Ok("it is trivial"),
            () if depth >= MAX_DEPTH => Err("it is too deep"),
            () if site.profile.is_some_and(|profile| profile.count == Some(0)) => {
                Err("the call has never run")
            }
            () if self.gain(site) < COLD_FREQUENCY => Err("the call is cold"),
            () if !site.is_late && (method.code_size > SMALL_SIZE || activations > 0) => {
                Err("it is not small")
            }
            () if site.profile.is_none() && method.code_size > SMALL_SIZE => {
                Err("nothing says that the call is hot")
            }
            () if method.code_size as f32 > self.size_limit(site) => {
                Err("it is too large for how often it is called")
            }
            () if method.code_size <= SMALL_SIZE => Ok("it is small"),
            () => Ok("the call is hot"),
        }
    }

    fn is_about_constant(&self, site: &Site) -> bool {
        site.arguments
            .iter()
            .any(|&argument| matches!(self.op(argument), Op::Constant(seaway_vm::Constant::Object(_))))
    }

    pub(crate) fn gain(&self, site: &Site) -> f32 {
        let bonus = site.arguments.iter().map(|&argument| match self.op(self.uncast(argument)) {
            Op::New(_) | Op::Build(_) => GAIN_PER_ALLOCATION,
            Op::Constant(_) => GAIN_PER_CONSTANT,
            _ => 0.0,
        });
        site.frequency * (1.0 + bonus.sum::<f32>())
    }

    fn size_limit(&self, site: &Site) -> f32 {
        let crowding = 1.0 + (self.size() as f32 / HALVING_NODES).powi(2);
        (USUAL_SIZE * self.gain(site).sqrt())
            .min(4.0 * LARGEST_SIZE / crowding.sqrt())
            .min(LARGEST_SIZE * crowding)
            / crowding
    }

    /// About how many nodes are live.
    fn size(&self) -> usize {
        let (live, capacity) = self.parsed.census;
        live + self.capacity() - capacity
    }
}
