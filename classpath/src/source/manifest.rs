//! The main section of a jar's manifest.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

#[derive(Default)]
pub(super) struct Manifest {
    attributes: Vec<String>,
}

impl Manifest {
    /// A line that begins with a space continues the one before, even in the middle of a character.
    pub(super) fn parse(bytes: &[u8]) -> Manifest {
        let lines = bytes.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        let mut attributes: Vec<Vec<u8>> = Vec::new();
        for line in lines.take_while(|line| !line.is_empty()) {
            match (line.strip_prefix(b" "), attributes.last_mut()) {
                (Some(rest), Some(attribute)) => attribute.extend(rest),
                _ => attributes.push(line.to_vec()),
            }
        }
        Manifest { attributes: attributes.iter().map(|it| String::from_utf8_lossy(it).into()).collect() }
    }

    pub(super) fn is_multi_release(&self) -> bool {
        self.value("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Its entries are URLs, relative to the directory of the jar.
    pub(super) fn class_path(&self, directory: &Path) -> Vec<PathBuf> {
        let urls = self.value("Class-Path").unwrap_or_default().split_whitespace();
        let paths = urls.map(|url| percent_decode_str(url.strip_prefix("file:").unwrap_or(url)));
        paths.map(|path| directory.join(&*path.decode_utf8_lossy())).collect()
    }

    fn value(&self, name: &str) -> Option<&str> {
        let mut pairs = self.attributes.iter().filter_map(|attribute| attribute.split_once(':'));
        pairs.rfind(|pair| pair.0.eq_ignore_ascii_case(name)).map(|pair| pair.1.trim())
    }
}
