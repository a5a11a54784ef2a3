//! `seaway home`

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use seaway::Error;
use seaway::hotspot;
use seaway::vm::Cpu;

use super::note;

/// Make a directory that serves as JAVA_HOME, and whose bin/java runs with Seaway
#[derive(clap::Args)]
#[command(after_help = "\
Its bin/java takes exactly java's arguments, and the options of `seaway java` from SEAWAY_OPTIONS.

Examples:
  seaway home ~/seaway-25 --jdk 25
  JAVA_HOME=~/seaway-25 mvn test
  SEAWAY_OPTIONS='--stats --report run-%p.json' ~/seaway-25/bin/java -jar benchmarks.jar")]
pub(super) struct Home {
    /// A directory that is absent or empty, or a home to renew
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

impl Home {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let home = hotspot::Home::create(&self.directory, jdk.as_deref(), cpu, &this_program()?)?;
        let release = home.platform().release();
        note(format_args!(
            "seaway: {} now serves as a JAVA_HOME, with JDK {release}",
            self.directory.display()
        ));
        Ok(ExitCode::SUCCESS)
    }
}

/// What a home's scripts run.
pub(super) fn this_program() -> Result<PathBuf, Error> {
    env::current_exe().map_err(Error::doing("find the seaway program"))
}
