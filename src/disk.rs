//! Files on a disk, for the front ends: the command and the API.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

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
        let left = envelope::MAX_BYTES + 1 - bytes.len();
        file.take(left as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (existing, path) =
        (std::fs::metadata(path).ok(), &std::fs::canonicalize(path).unwrap_or(path.to_owned()));
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, bytes);
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    existing.map_or(Ok(()), |metadata| file.as_file().set_permissions(metadata.permissions()))?;
    // Without this, a power cut could leave the new name on bytes that were never written.
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
