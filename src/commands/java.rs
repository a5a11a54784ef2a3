//! `seaway java`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use seaway::Error;
use seaway::hotspot::Home;
use seaway::vm::Cpu;

use super::home::this_program;
use super::serving::ServingArgs;

/// Run java, with Seaway as the top tier
#[derive(clap::Args)]
#[command(after_help = "\
Seaway's options come first. Everything from `--`, or from the first argument that is not one of them, goes to java.

Examples:
  seaway java examples/Ledger.java
  seaway java --strict --stats -- -Xmx1g -jar app.jar
  seaway java --only 'com.example.*' --record recordings -cp classes com.example.Main")]
pub(super) struct Java {
    /// The program's class path
    #[arg(long, value_name = "PATH")]
    class_path: Option<OsString>,
    #[command(flatten)]
    serving: ServingArgs,
    /// The arguments of java
    #[arg(value_name = "JAVA-ARG", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Java {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let class_path = self.class_path.into_iter().flat_map(|path| ["-cp".into(), path]);
        let run = self.serving.into_run(class_path.chain(self.arguments).collect(), cpu)?;
        let home = Home::in_cache(jdk.as_deref(), &this_program()?)?;
        run.check_report_file()?;
        run.conclude(run.java.run_at(&home)?)
    }
}
