//! The compiled file: a header, the sources, and the IR.
//!
//! The IR is used only by a build of evt whose IR is the same. Any other compiles the sources again,
//! so a file stays readable however the IR changes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::compile::Compiled;
use crate::ir::Program;
use crate::source::{FileId, Loader};

const MAGIC: &[u8] = b"\x89evtc\r\n\x1a";
const VERSION: u32 = 1;
pub(crate) const MAX_BYTES: usize = 1 << 30;

macro_rules! fingerprint {
    ($($file:literal),*) => {{
        let mut hash: u64 = 0;
        $(hash = hash.rotate_left(7) ^ const { fnv(include_bytes!($file)) };)*
        hash
    }};
}

/// A hash of the files that define the IR.
const FINGERPRINT: u64 = fingerprint!(
    "ir/body.rs",
    "ir/event.rs",
    "ir/expr.rs",
    "ir/ids.rs",
    "ir/mod.rs",
    "ir/net.rs",
    "ir/rule.rs",
    "ir/schema.rs",
    "ir/script.rs",
    "ir/setup.rs",
    "ir/test.rs",
    "ir/watch.rs",
    "source/source_map.rs"
);

const fn fnv(mut bytes: &[u8]) -> u64 {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    while let [byte, rest @ ..] = bytes {
        (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3), rest);
    }
    hash
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Archive {
    /// Each file's name and text. The first is the scenario.
    files: Vec<(String, String)>,
    /// Every path by which a file was reached.
    paths: BTreeMap<String, usize>,
    fingerprint: u64,
    program: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ArchiveFault {
    #[error("it is damaged or cut short; build it again")]
    Damaged,
    #[error("it is in format {0}, and this evt reads up to format {VERSION}; use a newer evt")]
    TooNew(u32),
}

pub(crate) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub(crate) fn write(Compiled { program, symbols }: &Compiled) -> postcard::Result<Vec<u8>> {
    let files =
        program.sources.files().iter().map(|file| (file.name.clone(), file.text.clone())).collect();
    let paths =
        symbols.paths.iter().map(|(path, FileId(file))| (path.clone(), *file as usize)).collect();
    let program = crate::stack::with_room(|| postcard::to_stdvec(program))?;
    let body = postcard::to_stdvec(&Archive { files, paths, fingerprint: FINGERPRINT, program })?;
    Ok([MAGIC, &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat())
}

impl Archive {
    pub fn read(bytes: &[u8]) -> Result<Archive, ArchiveFault> {
        let (version, rest) = bytes
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or(ArchiveFault::Damaged)?;
        let (checksum, body) = rest.split_first_chunk().ok_or(ArchiveFault::Damaged)?;
        match u32::from_le_bytes(*version) {
            VERSION if u32::from_le_bytes(*checksum) == crc32fast::hash(body) => {
                postcard::from_bytes(body)
                    .ok()
                    .filter(|archive: &Archive| !archive.files.is_empty())
                    .ok_or(ArchiveFault::Damaged)
            }
            0..=VERSION => Err(ArchiveFault::Damaged),
            newer => Err(ArchiveFault::TooNew(newer)),
        }
    }

    /// The IR, if this build can run it as it is.
    pub fn program(&self) -> Option<Program> {
        (self.fingerprint == FINGERPRINT)
            .then(|| crate::stack::with_room(|| postcard::from_bytes(&self.program).ok()))?
    }

    /// The scenario's name and text.
    pub fn root(&self) -> (&str, &str) {
        (&self.files[0].0, &self.files[0].1)
    }

    fn file(&self, path: &str) -> Option<&(String, String)> {
        self.files.get(*self.paths.get(path)?)
    }
}

impl Loader for Archive {
    fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        self.file(path)
            .map(|(_, text)| text.clone().into_bytes())
            .ok_or(std::io::ErrorKind::NotFound.into())
    }

    fn identity(&self, path: &str) -> String {
        self.file(path).map_or(path, |(name, _)| name).to_owned()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_fingerprint_covers_every_file_that_defines_the_ir() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/ir")).unwrap() {
            let path = entry.unwrap().path();
            let name = format!("\"ir/{}\"", path.file_name().unwrap().to_str().unwrap());
            let defines_data =
                path.is_file() && std::fs::read_to_string(&path).unwrap().contains("Serialize");
            assert!(!defines_data || include_str!("evtc.rs").contains(&name), "{name} is left out");
        }
    }
}
