//! A jar or a module image is listed, and each of its classes is read and linked.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use seaway::classpath::{ClassPath, Error, Input};

const IMAGE_MAGIC: [u8; 4] = 0xcafe_dada_u32.to_le_bytes();

static JDK: LazyLock<ClassPath> =
    LazyLock::new(|| seaway::Input::new("jrt:java.base").open().expect("a JDK is installed"));

fuzz_target!(|bytes: &[u8]| {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join("lib/modules");
    fs::create_dir(home.path().join("lib")).unwrap();
    fs::write(&file, bytes).unwrap();
    let opened = if bytes.starts_with(&IMAGE_MAGIC) {
        ClassPath::open(&Input::Module("java.base".to_owned()), &[], home.path())
    } else {
        JDK.with_input(&Input::Path(file), &[])
    };
    _ = opened.and_then(|classes| read_all(&classes));
});

fn read_all(classes: &ClassPath) -> Result<(), Error> {
    for class in classes.classes()? {
        for method in classes.methods(class).unwrap_or_default() {
            _ = classes.vm_for(&method);
        }
    }
    Ok(())
}
