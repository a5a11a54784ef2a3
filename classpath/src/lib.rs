//! Answers a compiler's questions offline, from class files, jars and a JDK's module image.
//!
//! A [`ClassPath`] is shared between threads, and hands out an [`OfflineVm`] for each compilation. That VM behaves
//! as the HotSpot of that JDK would once every class that can be found had been loaded and initialised, with no profile and
//! with more classes still to come.
//!
//! ```no_run
//! use seaway_classpath::{ClassPath, Input};
//! use seaway_vm::Vm;
//!
//! let jdk = std::path::Path::new("/usr/lib/jvm/default-java");
//! let classes = ClassPath::open(&Input::Module("java.base".into()), &[], jdk)?;
//! let chosen = classes.choose(&"java.util.Arrays::hashCode(int[])".parse()?)?;
//! let (vm, method) = classes.vm_for(&chosen)?;
//! println!("{} bytes", vm.method(method).code_size);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod class_file;
mod class_path;
mod error;
mod ids;
mod layout;
mod linked;
mod loader;
mod lookup;
mod offline_vm;
mod operands;
mod resolution;
mod source;
mod unqualified;

pub use class_path::{ClassPath, InputMethod};
pub use error::Error;
pub use offline_vm::OfflineVm;
pub use source::Input;
#[doc(hidden)]
pub use unqualified::qualify;
