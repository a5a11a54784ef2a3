//! `seaway tool`, which each script in a home's `bin` runs. This process becomes the tool's JVM.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use seaway::hotspot::{self, Compiler, Home, Launch};
use seaway::vm::Cpu;
use seaway::{Error, TopTier};

use super::note;
use super::serving::Variable;

/// Run a tool of a home. Its scripts do this
#[derive(clap::Args)]
pub(super) struct Tool {
    script: PathBuf,
    arguments: Vec<OsString>,
}

impl Tool {
    pub(super) fn execute(self, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let (home, tool) = Home::of_script(&self.script)?;
        // With the options that are meant for a program, `jcmd` would overwrite the report of the JVM that it asks.
        if tool != "java" {
            let mut launch = Launch::new(self.arguments);
            cpu.into_iter().for_each(|cpu| launch.emulate(cpu));
            return Err(home.exec(&tool, Compiler::C2, &launch).into());
        }
        let variable = Variable::read()?;
        let mut run = variable.serving.into_run(self.arguments, variable.cpu.or(cpu))?;
        if run.java.top_tier == TopTier::Seaway {
            match home.check(&run.java.launch) {
                // Tools start JVMs with such options as `-XX:TieredStopAtLevel=1`, and expect them to run.
                Err(hotspot::Error::Unservable(why)) if !run.java.strict => {
                    note(format_args!("seaway: this JVM runs without Seaway: {why}"));
                    run.java.top_tier = TopTier::C2;
                }
                checked => {
                    checked?;
                    run.check_report_file()?;
                }
            }
        }
        run.conclude(run.java.exec_at(&home)?)
    }
}
