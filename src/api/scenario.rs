use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use super::{Diagnostic, Error, ErrorKind};
use crate::base::stack::with_room;
use crate::compile::{Compiled, compile};
#[cfg(any(feature = "disk", test))]
use crate::disk::{self, Disk};
use crate::save::evtc::Archive;
use crate::source::{self, Loader};

/// A compiled scenario. It is cheap to clone, and any number of runs on any threads can start from it.
#[derive(Clone)]
pub struct Scenario {
    pub(crate) compiled: Arc<Compiled>,
    warnings: Arc<[Diagnostic]>,
}

/// A host's own way of reading files.
struct Reader<Read>(Read);

impl<Read: Fn(&str) -> io::Result<Vec<u8>> + Sync> Loader for Reader<Read> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0(path)
    }
}

impl Scenario {
    /// Compiles one text, which may `use` the standard library and no other file.
    pub fn compile(source: &str) -> Result<Scenario, Error> {
        Scenario::from_bytes("main.evt", source.as_bytes(), |_| Err(io::ErrorKind::NotFound.into()))
    }

    /// Reads a `.evt` source with the files that it uses, or a compiled `.evtc`. It needs the feature `disk`.
    ///
    /// ```
    /// let scenario = evt::Scenario::open("examples/party.evt")?;
    /// # Ok::<(), evt::Error>(())
    /// ```
    #[cfg(any(feature = "disk", test))]
    pub fn open(path: impl AsRef<Path>) -> Result<Scenario, Error> {
        let path = path.as_ref();
        let bytes = disk::read_limited(path).map_err(|error| Error::io("read", path, &error))?;
        with_room(0, || Scenario::read(&disk::name_of(path), &bytes, &Disk))
    }

    /// Takes a source or a compiled file from memory, and never touches a disk.
    ///
    /// `read` is asked for each file that a source uses, by its path from the same folder as `name`.
    ///
    /// ```
    /// let main = br#"use "cast.evt""#;
    /// let scenario = evt::Scenario::from_bytes("town/main.evt", main, |path| match path {
    ///     "town/cast.evt" => Ok(b"world { ann: Agent }".to_vec()),
    ///     _ => Err(std::io::ErrorKind::NotFound.into()),
    /// })?;
    /// # Ok::<(), evt::Error>(())
    /// ```
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        read: impl Fn(&str) -> io::Result<Vec<u8>> + Sync,
    ) -> Result<Scenario, Error> {
        with_room(0, || Scenario::read(name, bytes, &Reader(read)))
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn read(name: &str, bytes: &[u8], loader: &dyn Loader) -> Result<Scenario, Error> {
        let archive = Archive::read(name, bytes).map_err(|refusal| {
            Error::new(ErrorKind::Format, format!("cannot open `{name}`: {refusal}"))
        })?;
        let (compiled, diagnostics) = match archive {
            Some(archive) => archive.sources.compile(),
            None => compile(name, bytes, loader),
        };
        let sources = &compiled.program.sources;
        if diagnostics.iter().any(source::Diagnostic::is_error) {
            return Err(Error::of(ErrorKind::Compile, &diagnostics, sources));
        }
        let warnings = diagnostics.iter().map(|it| Diagnostic::of(it, sources)).collect();
        Ok(Scenario { compiled: Arc::new(compiled), warnings })
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.compiled.program.sources.file(source::FileId(0)).name;
        out.debug_tuple("Scenario").field(name).finish()
    }
}
