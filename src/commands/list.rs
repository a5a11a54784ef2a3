//! `seaway list`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::Error;
use seaway::classpath::{ClassPath, InputMethod};
use seaway::vm::{Bci, MethodName, MethodPattern};

use super::{InputArgs, count, note, print, status};

/// List methods, their sizes and the bcis of their loop headers
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway list examples/Ledger.java
  seaway list app.jar 'com.example.*::parse*'
  seaway list jrt:java.base java.util.Arrays::hashCode")]
pub(super) struct List {
    #[command(flatten)]
    input: InputArgs,
    /// Only the methods that match
    method: Option<MethodPattern>,
}

impl List {
    pub(super) fn execute(self, jdk: Option<PathBuf>) -> Result<ExitCode, Error> {
        let classes = self.input.open(jdk)?;
        let meant = self.method.map(|pattern| classes.qualify(&pattern)).transpose()?;
        let pattern = meant.as_ref();
        let (mut has_listed, mut is_whole) = (false, true);
        for class in classes.classes_matching(pattern)? {
            match lines(&classes, class, pattern) {
                Ok(lines) => {
                    has_listed |= !lines.is_empty();
                    print(lines)?;
                }
                Err(error) => {
                    is_whole = false;
                    note(format_args!("error: {error}"));
                }
            }
        }
        match pattern {
            Some(pattern) if is_whole && !has_listed => Err(classes.no_match(pattern).into()),
            _ => Ok(status(is_whole)),
        }
    }
}

fn lines(classes: &ClassPath, class: &str, pattern: Option<&MethodPattern>) -> Result<String, Error> {
    let methods = classes.methods(class)?;
    let names: Vec<MethodName> = methods.iter().map(InputMethod::name).collect();
    let wanted = methods.iter().filter(|method| pattern.is_none_or(|it| it.matches(method.name())));
    wanted.map(|method| Ok(format!("{}  {}\n", method.name().spelling(&names), summary(method)?))).collect()
}

fn summary(method: &InputMethod) -> Result<String, Error> {
    let size = count(method.code().len(), "byte", "bytes");
    let headers: Vec<String> = method.loop_headers()?.iter().map(Bci::to_string).collect();
    Ok(match &headers[..] {
        [] if method.code().is_empty() => "no bytecode".to_owned(),
        [] => size,
        [only] => format!("{size}, loop at bci {only}"),
        _ => format!("{size}, loops at bcis {}", headers.join(", ")),
    })
}
