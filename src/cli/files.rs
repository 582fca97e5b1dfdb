//! Reads and writes files.

use std::io;
use std::path::{Path, PathBuf};

use miette::miette;

pub(super) use crate::disk::{Disk, replace};
use crate::disk::{Draft, is_source, read_limited};
use crate::source::{Loader, SourceMap};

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
            io::ErrorKind::FileTooLarge => miette!("cannot read `{}`: {error}", path.display()),
            kind => miette!("cannot read `{}`: {kind}", path.display()),
        }
    })
}

/// A draft of a command's result, unless that would destroy one of the scenario's own files.
pub(super) fn draft(path: &Path, sources: &SourceMap) -> miette::Result<Draft> {
    if is_source(path, sources) {
        return Err(not_written_over(path));
    }
    Draft::beside(path).map_err(|error| unwritten(path, error.kind()))
}

/// Refuses to write a result over the file that it is made from.
pub(super) fn spare(output: &Path, input: &Path) -> miette::Result<()> {
    let [target, own] = [output, input].map(|path| Disk.identity(&path.to_string_lossy()));
    if target == own { Err(not_written_over(output)) } else { Ok(()) }
}

fn not_written_over(path: &Path) -> miette::Report {
    miette!(
        help = "give the output another name",
        "`{}` is a source file, and is not written over",
        path.display()
    )
}

pub(super) fn write(path: &Path, bytes: &[u8], sources: &SourceMap) -> miette::Result<()> {
    draft(path, sources)?.commit_with(bytes).map_err(|error| unwritten(path, error.kind()))
}

pub(super) fn unwritten(path: &Path, cause: impl std::fmt::Display) -> miette::Report {
    miette!("cannot write `{}`: {cause}", path.display())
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
