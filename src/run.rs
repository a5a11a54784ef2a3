//! Calls one static method as compiled code, and checks it against the interpreter.
//!
//! Left to itself the VM asks for whichever entry gets hot first, and a compiler that turns one entry down is never
//! asked for another. So the thresholds are put out of reach, and a driver has the VM ask for just the wanted entry
//! through HotSpot's white-box interface. The driver calls the method twice, with fresh arguments: in the
//! interpreter, which loads and links what the method uses, and then with the code installed. A second JVM makes
//! the same two calls under `-Xint`, so that static state has the same history in both.

mod driver;

use seaway_classpath::{ClassPath, InputMethod};
use seaway_hotspot::{Compilation, Finished, Outcome, Platform};
use seaway_vm::descriptor::Signature;
use seaway_vm::{Bci, Cpu, MethodName, MethodPattern};

use crate::{Error, Input, Options, TopTier, entry_name};
use driver::{Driver, text};

/// A call of a static method.
#[derive(Clone, Debug)]
pub struct Call {
    pub input: Input,
    pub method: MethodPattern,
    /// The loop header at which to enter, or `None` for the normal entry.
    pub osr_bci: Option<Bci>,
    /// One for each parameter: a literal, a list with commas for an array, or `null`.
    pub arguments: Vec<String>,
    /// The verifiers are on whatever these say.
    pub options: Options,
}

/// A call that entered compiled code and agreed with the interpreter.
#[derive(Clone, Debug)]
pub struct Returned {
    /// The value, `void`, or `throws` and the exception. Then a line for each array argument that changed.
    pub result: String,
    /// What the method wrote to `System.out` and `System.err`.
    pub output: String,
    pub compilation: Compilation,
}

impl Call {
    pub fn run(&self) -> Result<Returned, Error> {
        self.run_on(None)
    }

    /// The same, with a choice of the emulated processor.
    pub fn run_on(&self, cpu: Option<Cpu>) -> Result<Returned, Error> {
        self.options.check().map_err(Error::Usage)?;
        let platform = Platform::locate(self.input.jdk.as_deref())?;
        // The bcis of a JDK's method are those of the JDK that will run it.
        let input = self.input.locate()?;
        let classes = ClassPath::open(&input, &self.input.class_path, platform.jdk_home())?;
        let method = classes.choose(&self.method)?;
        classes.vm_for(&method)?;
        self.check(&method)?;

        let scratch = tempfile::tempdir().map_err(Error::doing("make a temporary directory"))?;
        let driver = Driver { call: self, method: method.name(), scratch: scratch.path(), cpu };
        let flags = driver.prepare(&input, &classes)?;
        let expected = driver.run(TopTier::None, &flags)?;
        let actual = driver.run(TopTier::Seaway, &flags)?;
        let compilation = self.entered_compilation(method.name(), &actual.finished)?;

        let (output, expected_output) = (text(&actual.finished.stdout), text(&expected.finished.stdout));
        for (what, ours, theirs) in
            [("gave", &actual.result, &expected.result), ("printed", &output, &expected_output)]
        {
            if ours != theirs {
                return Err(Error::Failed(format!(
                    "compiled code and the interpreter disagree. Unless the method depends on the time or on chance, \
                     this is a bug in Seaway.\nCompiled code {what}:\n{ours}\nThe interpreter {what}:\n{theirs}"
                )));
            }
        }
        Ok(Returned { result: actual.result, output: output + &text(&actual.finished.stderr), compilation })
    }

    fn check(&self, method: &InputMethod) -> Result<(), Error> {
        let name = method.name().spelling(&[]);
        if !method.is_static() || method.name().name == "<clinit>" {
            return Err(Error::Usage(format!(
                "{name} is not a static method; call it from one, and run that"
            )));
        }
        let parameters = Signature::parse(method.name().descriptor).map_or(0, |it| it.parameters.len());
        if parameters != self.arguments.len() {
            let given = self.arguments.len();
            let plural = if parameters == 1 { "" } else { "s" };
            return Err(Error::Usage(format!(
                "{name} takes {parameters} argument{plural} after `--`, not {given}"
            )));
        }
        let headers = method.loop_headers()?;
        let Some(bci) = self.osr_bci.filter(|bci| !headers.contains(bci)) else { return Ok(()) };
        let headers: Vec<String> = headers.iter().map(Bci::to_string).collect();
        let choice = match &headers[..] {
            [] => format!("{name} has no loop, so leave out --bci"),
            _ => format!("the loop headers of {name} are at {}", headers.join(", ")),
        };
        Err(Error::Usage(format!(
            "the VM enters only at the target of a backward branch, which bci {bci} is not; {choice}"
        )))
    }

    fn entered_compilation(&self, method: MethodName, finished: &Finished) -> Result<Compilation, Error> {
        let is_wanted = |it: &&Compilation| it.osr_bci == self.osr_bci && it.outcome != Outcome::Filtered;
        let compilation = finished.report.compilations.iter().rfind(is_wanted);
        let problem = match compilation.map(|it| (it, &it.outcome)) {
            Some((it, Outcome::Installed)) if it.entries > Some(0) => return Ok(it.clone()),
            Some((_, Outcome::Installed)) if self.osr_bci.is_some() => {
                "it was compiled, but the call never branched back there. Choose arguments that make this loop repeat"
            }
            Some((_, Outcome::Installed)) => "it was compiled, but the VM ran its own version",
            Some((
                _,
                Outcome::Declined(why) | Outcome::Bailout(why) | Outcome::Fault(why) | Outcome::Retry(why),
            )) => why,
            _ => "the VM would not have it compiled",
        };
        Err(Error::Failed(format!("cannot enter {}: {problem}", entry_name(method, self.osr_bci))))
    }
}
