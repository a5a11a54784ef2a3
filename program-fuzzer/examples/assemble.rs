//! Assembles the classes in some listings: `assemble DIR FILE..`

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let root = paths.next().context("usage: assemble DIR FILE..")?;
    for path in paths {
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        for listing in text.split(".class ").skip(1) {
            seaway_fuzzer::assemble(&format!(".class {listing}"))?.write(&root)?;
        }
    }
    Ok(())
}
