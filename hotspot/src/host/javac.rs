//! Compiles Java sources into cache entries that are named by everything that went into them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::cache::{Cache, Key};
use super::jdk::{Choice, Jdk};
use super::platform::{JAVA, Platform};
use crate::agent;
use crate::error::{Doing, Error, Result};

/// It is incubating, so javac leaves it out unless told. Its one package has the same name.
const VECTOR_MODULE: &str = "jdk.incubator.vector";

/// Compiles `.java` files with debug information, and gives the directory of their classes. They are for the release
/// of the JDK that is named, or else for 17. With no native `javac` that knows that release, the AArch64 JDK's runs under the emulator.
pub fn compile_java(sources: &[PathBuf], class_path: &[PathBuf], jdk: Option<&Path>) -> Result<PathBuf> {
    compile_java_with(sources, class_path, jdk, None, None)
}

/// The same for another release, and with a small directory of packages in which javac finds further sources.
#[doc(hidden)]
pub fn compile_java_with(
    sources: &[PathBuf],
    class_path: &[PathBuf],
    jdk: Option<&Path>,
    release: Option<u32>,
    source_path: Option<&Path>,
) -> Result<PathBuf> {
    let choice = Choice::of(jdk)?;
    let release = release.unwrap_or(choice.release());
    let javac = match Javac::native(&choice) {
        Some(javac) => javac,
        None => Javac::Runtime(Platform::locate(jdk)?),
    };
    let mut key = Key::default();
    key.add(format!("{} for {release}", javac.jdk().version));
    let mut uses_vectors = false;
    let further = source_path.into_iter().flat_map(|root| WalkDir::new(root).sort_by_file_name()).flatten();
    let further: Vec<PathBuf> = further.map(|it| it.into_path()).filter(|path| path.is_file()).collect();
    for source in sources.iter().chain(&further) {
        key.add(source.file_name().unwrap_or_default().as_encoded_bytes());
        let text = fs::read(source).doing(format_args!("read {}", source.display()))?;
        uses_vectors |= String::from_utf8_lossy(&text).contains(VECTOR_MODULE);
        key.add(text);
    }
    for entry in
        class_path.iter().flat_map(|entry| WalkDir::new(entry).follow_links(true).sort_by_file_name())
    {
        let entry = entry.doing("read the class path")?;
        let metadata = entry.metadata().doing("read the class path")?;
        key.add(format!("{:?} {} {:?}", entry.path(), metadata.len(), metadata.modified().ok()));
    }
    Cache::open()?.entry(&key.name("classes"), |classes| {
        let mut command = javac.command(classes);
        if javac.jdk().release() != release {
            command.args(["--release", &release.to_string()]);
        }
        if let Some(root) = source_path {
            command.arg("-sourcepath").arg(root);
        }
        if uses_vectors {
            command.args(["--add-modules", VECTOR_MODULE]);
        }
        // Without a class path javac would search the working directory, which the key knows nothing of.
        let mut path = OsString::from(classes);
        path.extend(class_path.iter().flat_map(|entry| [":".as_ref(), entry.as_os_str()]));
        let sources: io::Result<Vec<_>> = sources.iter().map(std::path::absolute).collect();
        run(command.arg("-cp").arg(path).args(sources.doing("find the sources")?))
    })
}

/// The agent's jar, compiled against the platform's own JVMCI.
pub(crate) fn compile_agent(platform: &Platform) -> Result<PathBuf> {
    platform.jdk.check_has_jvmci()?;
    let mut key = Key::default();
    key.add(&platform.jdk.version);
    let sources = agent::sources(platform.release());
    sources.iter().for_each(|(_, text)| key.add(text));
    let entry = Cache::open()?.entry(&key.name("agent"), |entry| {
        let release = platform.release().to_string();
        let javac = match Javac::native(&Choice::Release(platform.release())) {
            Some(javac) => javac,
            None if platform.jdk.has_module("jdk.compiler") => Javac::Runtime(platform.clone()),
            None => Javac::Runtime(Platform::locate(Some(Path::new(&release)))?),
        };
        let classes = entry.join("classes");
        let mut command = javac.command(&classes);
        command.arg("--system").arg(&platform.jdk.home).args(["-source", &release, "-target", &release]);
        command.args(["--add-modules", "jdk.internal.vm.ci", "-XDstringConcat=inline"]);
        command.args(agent::COMPILE_EXPORTS.map(|package| format!("--add-exports={package}=ALL-UNNAMED")));
        // A later javac may know warnings that the sources were never checked for.
        if javac.jdk().release() == platform.release() {
            command.args(["-Xlint:all", "-Werror"]);
        }
        for (path, text) in &sources {
            let file = entry.join(Path::new(path).file_name().unwrap_or_default());
            fs::write(&file, text).doing("write the agent's sources")?;
            command.arg(file);
        }
        run(command.arg("-cp").arg(entry))?;
        pack_agent(&classes, &entry.join(agent::JAR)).doing("pack the agent")
    })?;
    Ok(entry.join(agent::JAR))
}

/// Nothing is compressed, which spares each launch the inflating.
fn pack_agent(classes: &Path, jar: &Path) -> io::Result<()> {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut jar = ZipWriter::new(File::create(jar)?);
    jar.start_file(format!("META-INF/services/{}", agent::SERVICE), stored)?;
    jar.write_all(agent::PROVIDER.as_bytes())?;
    for entry in WalkDir::new(classes).sort_by_file_name() {
        let entry = entry?;
        if let (true, Ok(name)) = (entry.file_type().is_file(), entry.path().strip_prefix(classes)) {
            jar.start_file(name.to_string_lossy(), stored)?;
            jar.write_all(&fs::read(entry.path())?)?;
        }
    }
    jar.finish()?;
    fs::remove_dir_all(classes)
}

pub(super) enum Javac {
    Native(Jdk),
    /// The `jdk.compiler` module, which even Debian's JRE has.
    Runtime(Platform),
}

impl Javac {
    /// That of the JDK chosen, or else the earliest that knows its release.
    pub(super) fn native(choice: &Choice) -> Option<Javac> {
        let is_usable = |jdk: &Jdk| {
            jdk.runs_natively() && jdk.release() >= choice.release() && jdk.home.join("bin/javac").is_file()
        };
        match choice {
            Choice::Home(jdk) if is_usable(jdk) => Some(jdk.clone()),
            _ => Jdk::installed().filter(is_usable).min_by_key(Jdk::release),
        }
        .map(Javac::Native)
    }

    pub(super) fn jdk(&self) -> &Jdk {
        match self {
            Javac::Native(jdk) => jdk,
            Javac::Runtime(platform) => &platform.jdk,
        }
    }

    fn command(&self, classes: &Path) -> Command {
        const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
        let mut command;
        match self {
            Javac::Native(jdk) => {
                command = Command::new(jdk.home.join("bin/javac"));
                command.args(QUICK_START.map(|flag| format!("-J{flag}")));
            }
            Javac::Runtime(platform) => {
                command = platform.tool(JAVA.as_ref(), &[], QUICK_START.map(Into::into).into());
                command.args(["-m", "jdk.compiler/com.sun.tools.javac.Main"]);
            }
        }
        // These are meant for the user's program.
        for variable in crate::options::VARIABLES {
            command.env_remove(variable);
        }
        command.args(["-g", "-proc:none", "-encoding", "UTF-8", "-d"]).arg(classes);
        command
    }
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.stdin(Stdio::null()).output().doing("run javac")?;
    if output.status.success() {
        return Ok(());
    }
    Err(Error::Javac(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim_end().to_owned()))
}
