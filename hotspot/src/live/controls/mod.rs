//! Reads what the user has told HotSpot's compilers: flags, compile commands and a directives file.
//!
//! JVMCI passes few of those on, and gives its compiler C1's directives. Nor does it say which flags were set. So the
//! VM's arguments are read here as the VM reads them, and whatever is meant for C2 is taken as meant for Seaway.
//! `catalogue.rs` says what becomes of each name.

mod catalogue;
mod commands;
mod directives;
mod flags;
mod pattern;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use seaway_vm::MethodName;
use seaway_vm::controls::{Controls, InlineOrder, InlineSizes};

pub(super) use catalogue::REFUSED;
use commands::Commands;
use directives::Directive;
use flags::Flags;

/// C2's defaults. One is needed when only the other is set.
const C2_INLINE_SIZES: InlineSizes = InlineSizes { usual: 35, hot: 325 };

/// All that the user has ordered of one VM's top tier.
pub(crate) struct Orders {
    flags: Flags,
    commands: Commands,
    directives: Vec<Directive>,
    /// What the flags ask of every compilation.
    common: Controls,
    /// A sentence for each order that has no effect.
    pub(super) warnings: Vec<String>,
    /// The file that [`Orders::log_file`] stands for.
    pub(crate) log: Option<PathBuf>,
}

/// The orders for one compilation.
pub(crate) struct Brief<'a> {
    orders: &'a Orders,
    directive: Option<&'a Directive>,
    pub(crate) controls: Controls,
    pub(crate) is_excluded: bool,
    pub(crate) prints_inlining: bool,
    pub(crate) is_logged: bool,
}

impl Orders {
    /// Files are looked for from the VM's working directory.
    pub(super) fn read(arguments: &[String], directory: &Path) -> Orders {
        let flags = Flags::new(arguments);
        let mut warnings = Vec::new();
        let mut contents = |flag: &str| {
            let path = flags.text(flag)?;
            let lost = |error| warnings.push(format!("-XX:{flag}={path} could not be read: {error}"));
            read_again(&directory.join(path)).map_err(lost).ok()
        };
        let (command_file, directives) = (contents("CompileCommandFile"), contents("CompilerDirectivesFile"));
        let texts = flags.each("CompileCommand").chain(command_file.as_deref());
        let commands = Commands::parse(texts.flat_map(str::lines));
        let directives = directives.map(|text| directives::parse(&text, &mut warnings)).unwrap_or_default();

        let idle_flags = flags.names().filter(|name| catalogue::has_no_effect(name) || flags.is_idle(name));
        let idle_commands = commands.names().filter(|name| catalogue::has_no_effect(name));
        let idle: BTreeSet<String> = (idle_flags.map(|name| format!("-XX:{name}")))
            .chain(idle_commands.map(|name| format!("the compile command {name}")))
            .collect();
        warnings.extend(idle.into_iter().map(|order| format!("{order} has no effect on Seaway's code")));
        if flags.switch("PrintWarnings") == Some(false) {
            warnings.clear();
        }
        Orders { common: common_controls(&flags), flags, commands, directives, warnings, log: None }
    }

    /// The pattern of the name of the VM's log, if it logs its compilations.
    pub(super) fn log_file(&self) -> Option<&str> {
        self.flags.is_on("LogCompilation").then(|| self.flags.text("LogFile").unwrap_or("hotspot_%p.log"))
    }

    /// Whether some method's code may be printed, with its source lines.
    pub(super) fn may_print_code(&self) -> bool {
        self.flags.is_on("PrintAssembly")
            || self.commands.has("print")
            || self.commands.has("PrintAssembly")
            || self.directives.iter().any(|directive| directive.switch("PrintAssembly") == Some(true))
    }

    /// `is_sampled` says whether a profiler is at work.
    pub(super) fn brief(&self, method: MethodName, is_sampled: bool) -> Brief<'_> {
        let directive = self.directives.iter().find(|directive| directive.applies_to(method));
        let directed = |option| directive.and_then(|directive| directive.switch(option));
        let commanded = |name| self.commands.switch(name, method).filter(|_| self.heeds_commands(directive));
        let switch = |name| directed(name).or_else(|| commanded(name)).unwrap_or(self.flags.is_on(name));

        let prints_inlining = switch("PrintInlining");
        let prints_code = directed("PrintAssembly")
            .unwrap_or_else(|| commanded("print") == Some(true) || switch("PrintAssembly"));
        let is_logged = self.log.is_some()
            && directed("Log").or_else(|| commanded("log")).unwrap_or(!self.commands.has("log"));
        let controls = Controls {
            wants_positions: self.flags.switch("DebugNonSafepoints").unwrap_or(is_sampled),
            wants_decisions: prints_inlining || is_logged,
            wants_instructions: prints_code,
            ..self.common.clone()
        };
        let is_excluded = directed("Exclude") == Some(true);
        Brief { orders: self, directive, controls, is_excluded, prints_inlining, is_logged }
    }

    fn heeds_commands(&self, directive: Option<&Directive>) -> bool {
        const IGNORES: &str = "CompilerDirectivesIgnoreCompileCommands";
        !directive.and_then(|directive| directive.switch(IGNORES)).unwrap_or(self.flags.is_on(IGNORES))
    }
}

impl Brief<'_> {
    /// A directive's list takes the place of the `inline` commands. The VM applies `dontinline` itself.
    pub(super) fn inline_order(&self, callee: MethodName) -> Option<InlineOrder> {
        let Brief { orders, directive, .. } = *self;
        if let Some(directive) = directive.filter(|directive| directive.has_inline_list()) {
            return directive.inline_order(callee);
        }
        let is_commanded = orders.commands.switch("inline", callee) == Some(true);
        (is_commanded && orders.heeds_commands(directive)).then_some(InlineOrder::Always)
    }
}

fn common_controls(flags: &Flags) -> Controls {
    let passes = catalogue::PASSES.iter().filter(|(flag, _)| flags.turns_off(flag)).flat_map(|row| row.1);
    let (usual, hot) = (flags.number("MaxInlineSize"), flags.number("FreqInlineSize"));
    Controls {
        disabled_passes: passes.map(|&pass| pass.to_owned()).collect(),
        inline_sizes: usual.or(hot).map(|_| InlineSizes {
            usual: usual.unwrap_or(C2_INLINE_SIZES.usual),
            hot: hot.unwrap_or(C2_INLINE_SIZES.hot),
        }),
        inline_depth: flags.number("MaxInlineLevel"),
        ..Controls::default()
    }
}

fn read_again(path: &Path) -> io::Result<String> {
    // The VM has emptied a pipe, and opening one could wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}
