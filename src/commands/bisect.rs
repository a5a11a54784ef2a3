//! `seaway bisect`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use seaway::vm::Cpu;
use seaway::vm::MethodPattern;
use seaway::{Error, Java, TopTier};

use super::{CompilerArgs, note, print};

/// Narrow a wrong result down to one compilation and one pass
#[derive(clap::Args)]
#[command(after_help = "\
The program is run many times. Its standard output and exit status must be the same on each.

Examples:
  seaway bisect -- -cp classes com.example.Main
  seaway bisect --oracle c1 --only 'com.example.*' -- -jar app.jar")]
pub(super) struct Bisect {
    /// The top tier that gives the right result
    #[arg(long, value_name = "COMPILER", value_enum, default_value = "none")]
    oracle: TopTier,
    /// Suspect only the methods that match one of these
    #[arg(long, value_name = "METHOD")]
    only: Vec<MethodPattern>,
    /// Where to leave the recordings
    #[arg(long, value_name = "DIR", default_value = "bisected")]
    record: PathBuf,
    #[command(flatten)]
    compiler: CompilerArgs,
    /// The arguments of java
    #[arg(value_name = "JAVA-ARG", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Bisect {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let mut java = Java {
            jdk,
            options: self.compiler.options(Vec::new())?,
            only: self.only,
            ..Java::new(self.arguments)
        };
        cpu.into_iter().for_each(|cpu| java.launch.emulate(cpu));
        let bisect = seaway::Bisect { java, oracle: self.oracle, record: self.record };
        let Some(culprit) = bisect.run(&|step| note(format_args!("seaway: {step}")))? else {
            return Err(Error::Failed(
                "there is nothing to narrow: the output and exit status are the oracle's; --stress may bring a fault out".into(),
            ));
        };
        culprit.entries.iter().try_for_each(|entry| print(format_args!("Compilation: {entry}\n")))?;
        match &culprit.passes[..] {
            [] => print("Pass: none that can be disabled; look at the parser and the back end\n")?,
            [last] => print(format_args!("Pass: {last}\n"))?,
            [last, others @ ..] => {
                print(format_args!("Pass: {last} (also right without: {})\n", others.join(", ")))?
            }
        }
        print(format_args!("Recording: {}\n", bisect.record.display())).map(|()| ExitCode::SUCCESS)
    }
}
