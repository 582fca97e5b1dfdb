//! Reads and writes files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use miette::miette;

use crate::evtc;
use crate::source::{Loader, MAX_FILE_BYTES};

pub(super) struct Disk;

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

/// Reads one byte past the limit for its kind of file, and no more.
fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    (&file).take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if evtc::is_archive(&bytes) {
        file.take(evtc::MAX_BYTES as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

pub(super) fn read(path: &Path) -> miette::Result<Vec<u8>> {
    read_limited(path).map_err(|error| {
        let with_ending = path.with_extension("evt");
        match error.kind() {
            io::ErrorKind::NotFound if with_ending.is_file() => {
                miette!(
                    help = format!("did you mean `{}`?", with_ending.display()),
                    "there is no file `{}`",
                    path.display()
                )
            }
            io::ErrorKind::NotFound => miette!("there is no file `{}`", path.display()),
            kind => miette!("cannot read `{}`: {kind}", path.display()),
        }
    })
}

/// Replaces a file in one step, so that a failure leaves the old one whole.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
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
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// Writes a command's result, unless that would destroy one of the scenario's own files.
pub(super) fn write(
    path: &Path,
    bytes: &[u8],
    sources: &crate::source::SourceMap,
) -> miette::Result<()> {
    let target = Disk.identity(&path.to_string_lossy());
    let is_source = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("evt"));
    if is_source || sources.files().iter().any(|file| Disk.identity(&file.name) == target) {
        return Err(miette!(
            help = "give `-o` another name",
            "`{}` is a source file, and is not written over",
            path.display()
        ));
    }
    replace(path, bytes)
        .map_err(|error| miette!("cannot write `{}`: {}", path.display(), error.kind()))
}

/// The given files, and the scenarios in the given folders, in order of their names.
pub(super) fn scenarios_in(paths: &[PathBuf]) -> miette::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        let before = found.len();
        if path.is_dir() {
            gather(path, &mut found)?
        } else {
            found.push(path.clone())
        }
        if found.len() == before {
            return Err(miette!("there are no .evt files in `{}`", path.display()));
        }
    }
    Ok(found)
}

fn gather(folder: &Path, found: &mut Vec<PathBuf>) -> miette::Result<()> {
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries =
        entries.map_err(|error| miette!("cannot read `{}`: {}", folder.display(), error.kind()))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in
        entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
    {
        let path = entry.path();
        // A link to a folder is not followed, since it may lead round in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            gather(&path, found)?;
        } else if path.is_file()
            && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("evt"))
        {
            found.push(path);
        }
    }
    Ok(())
}
