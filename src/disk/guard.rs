//! Keeps a command's outputs off its inputs, and off each other.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{Draft, check_writable, resolve};
use crate::source::SourceMap;

/// The files that one command reads, and those that it has claimed for its outputs.
#[derive(Clone, Default)]
pub(crate) struct Guard {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    prints_results: bool,
}

/// Why a path cannot take an output.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Clash {
    #[error("it is a source file, and is not written over")]
    Source,
    #[error("this command reads it, so it is not written over")]
    Input,
    #[error("another output of this command goes there")]
    Output,
    #[error("it is in use, as the game file of a running `evt serve` is")]
    InUse,
    #[error("{}", super::cause(.0))]
    Unwritable(#[from] io::Error),
}

impl Guard {
    pub fn reading(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Guard {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// Adds the scenario's own files, its sheets and its floor plans.
    pub fn reading_sources(self, sources: &SourceMap) -> Guard {
        self.reading(sources.files().iter().map(|file| &file.name))
    }

    /// Counts the file that standard output goes to, if it goes to one, among the outputs.
    pub fn printing(self) -> Guard {
        Guard { prints_results: true, ..self }
    }

    /// Reserves a path for one output, if nothing would be lost by writing there.
    pub fn claim(&mut self, path: &Path) -> Result<(), Clash> {
        let target = resolve(path)?;
        // A device such as /dev/null holds nothing to lose.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(());
        }
        let is_among = |paths: &[PathBuf]| paths.iter().any(|other| is_same_file(other, &target));
        if is_scenario(path) || is_scenario(&target) {
            return Err(Clash::Source);
        }
        if is_among(&self.inputs) || is_open_as(Handle::stdin(), &target) {
            return Err(Clash::Input);
        }
        if is_among(&self.outputs) || (self.prints_results && is_open_as(Handle::stdout(), &target))
        {
            return Err(Clash::Output);
        }
        check_writable(&target)?;
        if is_locked(&target) {
            return Err(Clash::InUse);
        }
        self.outputs.push(target);
        Ok(())
    }

    pub fn draft(&mut self, path: &Path) -> Result<Draft, Clash> {
        self.claim(path)?;
        Ok(Draft::beside(path)?)
    }
}

/// Whether two paths lead to one file, or would once it is made.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    if one.is_file() && other.is_file() {
        return same_file::is_same_file(one, other).unwrap_or(false);
    }
    let (Ok(one), Ok(other)) = (resolve(one), resolve(other)) else { return false };
    // The usual file systems of these two take no notice of letter case.
    if cfg!(any(windows, target_os = "macos")) {
        one.to_string_lossy().to_lowercase() == other.to_string_lossy().to_lowercase()
    } else {
        one == other
    }
}

fn is_scenario(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("evt"))
}

fn is_open_as(stream: io::Result<Handle>, path: &Path) -> bool {
    stream.is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
}

fn is_locked(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
