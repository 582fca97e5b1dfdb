//! Files on a disk, for the front ends: the command and the API.

use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::envelope;
use crate::source::{Loader, MAX_FILE_BYTES};

pub(crate) struct Disk;

impl Loader for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        // Opening a pipe or a device that a scenario names could wait for ever.
        match std::fs::metadata(path)? {
            metadata if metadata.is_file() => read_limited(Path::new(path)),
            metadata if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            _ => Err(io::ErrorKind::Unsupported.into()),
        }
    }

    fn identity(&self, path: &str) -> String {
        std::fs::canonicalize(path)
            .map_or(path.to_owned(), |path| path.to_string_lossy().into_owned())
    }
}

/// A path as messages and `use` lines have it.
pub(crate) fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Reads one byte past the limit for its kind of file, and no more.
pub(crate) fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    (&file).take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if envelope::Kind::of(&bytes).is_some() {
        if file.metadata()?.len() > envelope::MAX_BYTES as u64 {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, envelope::Refusal::TooLarge));
        }
        let left = envelope::MAX_BYTES + 1 - bytes.len();
        file.take(left as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Whether a file is a scenario, or one of those that this scenario was made from.
pub(crate) fn is_source(path: &Path, sources: &crate::source::SourceMap) -> bool {
    let target = Disk.identity(&path.to_string_lossy());
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("evt"))
        || sources.files().iter().any(|file| Disk.identity(&file.name) == target)
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Draft::beside(path)?.commit_with(bytes)
}

/// A file that takes another's place in one step once it is whole, so that a failure leaves the old one.
pub(crate) struct Draft {
    file: NamedTempFile,
    target: PathBuf,
    existing: Option<Metadata>,
}

impl Draft {
    pub fn beside(path: &Path) -> io::Result<Draft> {
        let existing = std::fs::metadata(path).ok();
        let target = std::fs::canonicalize(path).unwrap_or(path.to_owned());
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
        let file = match &existing {
            Some(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(metadata) if !metadata.is_file() => NamedTempFile::new()?,
            _ => tempfile::Builder::new()
                .make_in(folder.unwrap_or(Path::new(".")), |path| File::create_new(path))?,
        };
        Ok(Draft { file, target, existing })
    }

    #[cfg(feature = "cli")]
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn commit(self) -> io::Result<()> {
        match &self.existing {
            // A device or a pipe cannot be replaced, only written to.
            Some(metadata) if !metadata.is_file() => {
                return io::copy(&mut self.file.reopen()?, &mut File::create(&self.target)?)
                    .map(drop);
            }
            Some(metadata) => self.file().set_permissions(metadata.permissions())?,
            None => {}
        }
        // Without this, a power cut could leave the new name on bytes that were never written.
        self.file().sync_all()?;
        self.file.persist(&self.target).map(drop).map_err(|error| error.error)
    }

    pub fn commit_with(self, bytes: &[u8]) -> io::Result<()> {
        self.file().write_all(bytes)?;
        self.commit()
    }
}
