//! Fetches the user's orders from the running VM.

use std::fs;
use std::path::{Path, PathBuf};

use super::exports::{Exported, Exports};
use crate::live::controls::Orders;
use crate::wire::{DescribeProcess, Print, Process};

impl Exports<'_> {
    /// It also prints the warnings.
    pub(super) fn orders(&self) -> Exported<Orders> {
        let Process { id, arguments } = self.0.ask(&DescribeProcess {})?;
        let process = Path::new("/proc").join(id.to_string());
        let mut orders = Orders::read(&arguments, &process.join("cwd"));
        let mut warnings = std::mem::take(&mut orders.warnings);
        orders.log = orders.log_file().and_then(|pattern| {
            let log = open_file(&process, &pattern.replacen("%p", &format!("pid{id}"), 1));
            let lost =
                || format!("-XX:LogFile={pattern} is no regular file, so it will lack Seaway's decisions");
            warnings.extend(log.is_none().then(lost));
            log
        });
        if !warnings.is_empty() {
            let text: String =
                warnings.iter().flat_map(|warning| ["seaway: warning: ", warning, "\n"]).collect();
            self.0.ask(&Print { text: text.into_bytes(), is_warning: true })?;
        }
        Ok(orders)
    }
}

/// Only the VM knows the time that `%t` stands for, and the directory that it could write in.
fn open_file(process: &Path, pattern: &str) -> Option<PathBuf> {
    let pattern = Path::new(pattern).file_name()?.to_str()?;
    let fits = |name: &str| match pattern.split_once("%t") {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    };
    let mut files =
        fs::read_dir(process.join("fd")).ok()?.filter_map(|it| fs::read_link(it.ok()?.path()).ok());
    files.find(|file| file.file_name().and_then(|name| name.to_str()).is_some_and(fits) && file.is_file())
}
