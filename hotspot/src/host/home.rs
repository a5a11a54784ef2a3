//! A directory that stands in for a JDK's home, and whose tools start through Seaway.
//!
//! One link leads to the real JDK, and marks the directory as ours. Each of the JDK's other entries is a link through
//! that one, and `bin` has a script for each tool. Nothing in it names the directory, so it can be moved.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use seaway_vm::Cpu;

use super::cache::{Cache, Key};
use super::debian::Edition;
use super::javac::compile_agent;
use super::platform::Platform;
use crate::error::{Doing, Error, Result};

/// How a JVM that has no agent learns of its home.
pub(crate) const HOME_OPTION: &str = "-Djava.home=";

const JDK_LINK: &str = "seaway-jdk";
const BIN: &str = "bin";
/// Other shells drop variables with names such as `server.port`. With `-p` this one runs no file of the user's.
const SCRIPT_START: &str = "#!/bin/bash -p\n# Made by `seaway home`.\n";

/// A JDK whose programs see a Seaway home as their `java.home`.
pub struct Home(Platform);

impl Home {
    /// Makes one in a directory that is absent or empty, or renews one. `seaway` is the program that its tools run.
    pub fn create(directory: &Path, jdk: Option<&Path>, cpu: Option<Cpu>, seaway: &Path) -> Result<Home> {
        let action = format!("make a home in {}", directory.display());
        if !is_home(directory) && directory.exists() && !names_in(directory).doing(&action)?.is_empty() {
            return Err(in_the_way(directory, "is not empty, and is not a Seaway home"));
        }
        let platform = Platform::locate_edition(jdk, Edition::Tools)?;
        // Better now than in the middle of a build.
        compile_agent(&platform)?;
        let layout = Layout::of(platform.jdk_home(), cpu, seaway).doing(&action)?;
        if let Some(path) =
            layout.paths_in(directory).find(|it| it.symlink_metadata().is_ok() && !is_ours(it))
        {
            return Err(in_the_way(&path, "was not made by Seaway, and would be replaced"));
        }
        layout.write(directory).doing(&action)?;
        Ok(Home::at(directory.canonicalize().doing(&action)?, platform))
    }

    /// The one that `seaway java` gives its JVM.
    pub fn in_cache(jdk: Option<&Path>, seaway: &Path) -> Result<Home> {
        let action = "make a home for the JVM's children";
        let platform = Platform::locate(jdk)?;
        let layout = Layout::of(platform.jdk_home(), None, seaway).doing(action)?;
        let mut key = Key::default();
        key.add(layout.jdk.as_os_str().as_bytes());
        key.add(&layout.script);
        layout.links.iter().chain(&layout.tools).for_each(|name| key.add(name.as_bytes()));
        let directory = Cache::open()?.entry(&key.name("home"), |entry| layout.write(entry).doing(action))?;
        Ok(Home::at(directory, platform))
    }

    /// The home that holds a script, and the tool's name.
    pub fn of_script(script: &Path) -> Result<(Home, OsString)> {
        let path = script.canonicalize().doing(format_args!("find {}", script.display()))?;
        match (path.ancestors().nth(2), path.file_name()) {
            (Some(directory), Some(tool)) if is_home(directory) => {
                Ok((Home::at(directory.to_owned(), Platform::locate(Some(directory))?), tool.to_owned()))
            }
            _ => Err(Error::Missing {
                problem: format!("{} is not in the bin directory of a Seaway home", path.display()),
                remedy: "Link to a home's tool in place of copying it, or make a home with `seaway home`"
                    .into(),
            }),
        }
    }

    pub fn platform(&self) -> &Platform {
        &self.0
    }

    fn at(directory: PathBuf, mut platform: Platform) -> Home {
        platform.seaway_home = Some(directory);
        Home(platform)
    }
}

pub(crate) fn is_home(directory: &Path) -> bool {
    directory.join(JDK_LINK).is_symlink()
}

/// The real JDK of a Seaway home. Any other directory stands for itself.
pub(super) fn jdk_behind(directory: &Path) -> Result<PathBuf> {
    let link = directory.join(JDK_LINK);
    match fs::read_link(&link) {
        Err(_) => Ok(directory.to_owned()),
        Ok(_) if link.exists() => Ok(link),
        Ok(jdk) => Err(Error::UnusableJdk {
            home: directory.to_owned(),
            problem: format!("it stands for {}, which is gone. Run `seaway home` on it again", jdk.display()),
        }),
    }
}

fn in_the_way(path: &Path, problem: &str) -> Error {
    Error::Missing {
        problem: format!("{} {problem}", path.display()),
        remedy: "Move it away, or name another directory".into(),
    }
}

/// What a home holds.
struct Layout {
    jdk: PathBuf,
    links: Vec<OsString>,
    tools: Vec<OsString>,
    /// The same for every tool, which its own path tells.
    script: Vec<u8>,
}

impl Layout {
    fn of(jdk: &Path, cpu: Option<Cpu>, seaway: &Path) -> io::Result<Layout> {
        let mut links = names_in(jdk)?;
        links.retain(|name| name != BIN);
        let seaway = shlex::bytes::try_quote(seaway.as_os_str().as_bytes()).map_err(io::Error::other)?;
        let cpu = cpu.map(|cpu| format!(" --cpu {}", cpu.name())).unwrap_or_default();
        let arguments = format!(" tool{cpu} -- \"$0\" \"$@\"\n");
        let script = [SCRIPT_START.as_bytes(), b"exec ", &seaway, arguments.as_bytes()].concat();
        Ok(Layout { jdk: jdk.to_owned(), links, tools: names_in(&jdk.join(BIN))?, script })
    }

    fn paths_in(&self, home: &Path) -> impl Iterator<Item = PathBuf> {
        let tools = self.tools.iter().map(|name| home.join(BIN).join(name));
        self.links.iter().map(|name| home.join(name)).chain(tools)
    }

    /// Each entry is replaced in one step, so a tool that starts meanwhile finds the old one or the new. The mark
    /// comes first, so a home that is left unfinished can be renewed.
    fn write(&self, home: &Path) -> io::Result<()> {
        let bin = home.join(BIN);
        fs::create_dir_all(home)?;
        write_link(home, JDK_LINK.as_ref(), &self.jdk)?;
        for name in &self.links {
            write_link(home, name, &Path::new(JDK_LINK).join(name))?;
        }
        fs::create_dir_all(&bin)?;
        for name in &self.tools {
            let mut file =
                tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempfile_in(&bin)?;
            file.write_all(&self.script)?;
            file.into_temp_path().persist(bin.join(name))?;
        }
        // Those of the JDK that it had before.
        for (directory, wanted) in [(home, &self.links), (&bin, &self.tools)] {
            for name in names_in(directory)?.iter().filter(|name| !wanted.contains(name)) {
                if is_ours(&directory.join(name)) {
                    fs::remove_file(directory.join(name))?;
                }
            }
        }
        Ok(())
    }
}

fn write_link(directory: &Path, name: &OsStr, target: &Path) -> io::Result<()> {
    let link = tempfile::Builder::new().make_in(directory, |path| symlink(target, path))?;
    Ok(link.persist(directory.join(name))?)
}

/// Whether it is a link or script such as [`Layout::write`] makes.
fn is_ours(path: &Path) -> bool {
    match fs::read_link(path) {
        Ok(target) => path.file_name().is_some_and(|name| target == Path::new(JDK_LINK).join(name)),
        Err(_) => {
            path.is_file() && fs::read(path).is_ok_and(|text| text.starts_with(SCRIPT_START.as_bytes()))
        }
    }
}

fn names_in(directory: &Path) -> io::Result<Vec<OsString>> {
    let mut names =
        fs::read_dir(directory)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
