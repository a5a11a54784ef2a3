//! Puts Seaway's inlining decisions into the log of `-XX:+LogCompilation`.
//!
//! The VM writes a `<task>` for each compilation, but JVMCI has no way to write inside it. Nor do the tasks reach the
//! log before the VM exits. So what C2 would have written there is kept here, and added once the VM has gone.
//!
//! Readers of such a log expect one element on each line, and single quotes.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write as _};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use quick_xml::escape::escape;
use rustc_hash::FxHashMap;
use seaway_vm::commentary::{Decision, Treatment};
use seaway_vm::descriptor::{self, Signature};
use seaway_vm::{Kind, MethodId};
use tempfile::NamedTempFile;

use super::{Installed, in_one_line};

/// The log is completed when this is dropped, which must be after the VM has exited.
pub(crate) struct Log {
    path: PathBuf,
    /// By compile id.
    phases: Mutex<FxHashMap<u32, String>>,
}

impl Log {
    pub(in crate::install) fn new(path: PathBuf) -> Log {
        Log { path, phases: Mutex::default() }
    }

    pub(super) fn add(&self, compile_id: u32, phase: String) {
        self.phases.lock().unwrap_or_else(PoisonError::into_inner).insert(compile_id, phase);
    }

    fn complete(&self) -> io::Result<()> {
        let phases = self.phases.lock().unwrap_or_else(PoisonError::into_inner);
        if phases.is_empty() {
            return Ok(());
        }
        let (input, mut has_tasks) = (File::open(&self.path)?, false);
        let before = input.metadata()?;
        let completed = NamedTempFile::new_in(self.path.parent().unwrap_or(Path::new(".")))?;
        let mut output = BufWriter::new(completed.as_file());
        for line in BufReader::new(input).split(b'\n') {
            let line = line?;
            let phase = task_id(&line).and_then(|id| phases.get(&id)).map_or("", String::as_str);
            has_tasks |= !phase.is_empty();
            output.write_all(&[&line, &b"\n"[..], phase.as_bytes()].concat())?;
        }
        output.into_inner()?.set_permissions(before.permissions())?;
        // Under a home the caller has seen the exit, and its next JVM may be writing to the same name.
        let now = fs::metadata(&self.path)?;
        if !has_tasks
            || (now.ino(), now.len(), now.modified()?) != (before.ino(), before.len(), before.modified()?)
        {
            return Err(io::Error::other("it is unfinished, or another JVM has taken its name"));
        }
        completed.persist(&self.path)?;
        Ok(())
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        if let Err(error) = self.complete() {
            eprintln!("seaway: {} lacks Seaway's inlining decisions: {error}", self.path.display());
        }
    }
}

fn task_id(line: &[u8]) -> Option<u32> {
    let digits = line.strip_prefix(b"<task compile_id='")?.split(|&byte| byte == b'\'').next()?;
    std::str::from_utf8(digits).ok()?.parse().ok()
}

impl Installed<'_> {
    pub(super) fn parse_phase(&self) -> String {
        let mut writer = Writer { code: self, text: String::new(), ids: FxHashMap::default() };
        writer.text.push_str("<phase name='parse'>\n");
        writer.parse(0);
        writer.text + "<phase_done name='parse'/>\n</phase>\n"
    }
}

/// Types and methods are declared where they are first mentioned, and then go by their ids.
struct Writer<'a> {
    code: &'a Installed<'a>,
    text: String,
    /// By the name and attributes of the element that declares it.
    ids: FxHashMap<(&'static str, String), usize>,
}

impl Writer<'_> {
    fn parse(&mut self, scope: usize) {
        let code = self.code;
        let method = code.commentary.scopes[scope].method;
        let id = self.method(method);
        let entry = code.request.osr_bci.filter(|_| scope == 0).map(|bci| format!(" osr_bci='{bci}'"));
        _ = writeln!(self.text, "<parse method='{id}'{}>", entry.unwrap_or_default());
        for decision in code.decisions_in(scope) {
            self.call(method, decision);
        }
        self.text.push_str("<parse_done/>\n</parse>\n");
    }

    fn call(&mut self, caller: MethodId, &Decision { call, callee, treatment, reason }: &Decision) {
        let (vm, bci) = (self.code.answers(), call.bci);
        let Some(body) = vm.body(caller) else { return };
        _ = writeln!(self.text, "<bc code='{}' bci='{bci}'/>", body.code[bci as usize]);
        let id = self.method(callee);
        let count = body.profile_at(bci).and_then(|site| site.count).map_or(-1, i64::from);
        let is_virtual = if treatment == Treatment::Dispatched { " virtual='1'" } else { "" };
        _ = writeln!(
            self.text,
            "<call method='{id}' count='{count}' prof_factor='1'{is_virtual} inline='1'/>"
        );
        let reason = attribute(reason);
        _ = match treatment {
            Treatment::Inlined { .. } => writeln!(self.text, "<inline_success reason='{reason}'/>"),
            Treatment::Intrinsic => {
                writeln!(self.text, "<intrinsic id='_{}'/>", attribute(&vm.method(callee).name))
            }
            Treatment::Called => {
                writeln!(self.text, "<inline_fail reason='{reason}'/>\n<direct_call bci='{bci}'/>")
            }
            Treatment::Dispatched => writeln!(self.text, "<virtual_call bci='{bci}'/>"),
        };
        if let Treatment::Inlined { scope } = treatment {
            self.parse(scope);
        }
    }

    fn method(&mut self, id: MethodId) -> usize {
        let vm = self.code.answers();
        let method = vm.method(id);
        let holder = self.declare("klass", format!("name='{}'", attribute(&vm.class(method.holder).name)));
        let mut attributes = format!("holder='{holder}' name='{}'", attribute(&method.name));
        if let Some(Signature { parameters, result }) = Signature::parse(&method.descriptor) {
            _ = write!(attributes, " return='{}'", self.type_of(result));
            let arguments: Vec<String> = parameters.iter().map(|it| self.type_of(it).to_string()).collect();
            if !arguments.is_empty() {
                _ = write!(attributes, " arguments='{}'", arguments.join(" "));
            }
        }
        self.declare("method", format!("{attributes} bytes='{}'", method.code_size))
    }

    fn type_of(&mut self, descriptor: &str) -> usize {
        match descriptor::kind(descriptor) {
            Kind::Reference => {
                let name = descriptor::class_name(descriptor).unwrap_or(descriptor).replace('/', ".");
                self.declare("klass", format!("name='{}'", attribute(&name)))
            }
            primitive => self.declare("type", format!("name='{}'", primitive.name())),
        }
    }

    fn declare(&mut self, element: &'static str, attributes: String) -> usize {
        let next = self.ids.len() + 1;
        *self.ids.entry((element, attributes)).or_insert_with_key(|(_, attributes)| {
            _ = writeln!(self.text, "<{element} id='{next}' {attributes}/>");
            next
        })
    }
}

fn attribute(text: &str) -> String {
    escape(in_one_line(text)).into_owned()
}
