//! `seaway doctor`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::Error;
use seaway::hotspot::diagnose;

use super::{print, status};

pub(super) fn execute(jdk: Option<PathBuf>) -> Result<ExitCode, Error> {
    let findings = diagnose(jdk.as_deref());
    let width = findings.iter().map(|finding| finding.subject.len()).max().unwrap_or(0);
    for finding in &findings {
        let (mark, text) = match &finding.result {
            Ok(found) => ("ok", found.clone()),
            Err(problem) => ("PROBLEM", problem.to_string()),
        };
        print(format_args!("{mark:7}  {:width$}  {text}\n", finding.subject))?;
    }
    Ok(status(findings.iter().all(|finding| finding.result.is_ok())))
}
