//! One scenario, compiled with an index of its names.

use std::collections::BTreeMap;

use crate::compile::{Index, compile_indexed};
use crate::ir::Program;
use crate::source::{Diagnostic, FileId, Loader, SourceMap, Span};

pub(super) struct Analysis {
    pub program: Program,
    pub index: Index,
    pub diagnostics: Vec<Diagnostic>,
    /// Each file's key: the name that it has in every analysis, however it was reached.
    keys: Vec<String>,
}

/// Texts by their files' keys, which are read in place of those files.
pub(super) type Texts<'a> = BTreeMap<&'a str, &'a str>;

struct Overlay<'a> {
    texts: &'a Texts<'a>,
    disk: &'a dyn Loader,
}

impl Loader for Overlay<'_> {
    fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        match self.texts.get(self.identity(path).as_str()) {
            Some(text) => Ok(text.as_bytes().to_vec()),
            None => self.disk.read(path),
        }
    }

    fn identity(&self, path: &str) -> String {
        self.disk.identity(path)
    }
}

impl Analysis {
    pub fn of(path: &str, texts: &Texts, disk: &dyn Loader) -> Option<Analysis> {
        let loader = Overlay { texts, disk };
        let (program, index, diagnostics) =
            compile_indexed(path, &loader.read(path).ok()?, &loader);
        let keys = program.sources.files().iter().map(|file| disk.identity(&file.name)).collect();
        Some(Analysis { program, index, diagnostics, keys })
    }

    pub fn sources(&self) -> &SourceMap {
        &self.program.sources
    }

    /// The path that it was compiled from.
    pub fn root(&self) -> &str {
        &self.sources().file(FileId(0)).name
    }

    pub fn key(&self, file: FileId) -> &str {
        &self.keys[file.0 as usize]
    }

    pub fn file(&self, key: &str) -> Option<FileId> {
        self.keys.iter().position(|known| known == key).map(|at| FileId(at as u32))
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        (0..self.keys.len() as u32).map(FileId)
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.sources().file(file).text
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Where the thing that is declared at an origin is named, its declaration included.
    pub fn mentions_of(&self, origin: Span) -> impl Iterator<Item = Span> {
        let declared = self.index.mentions.get(&origin);
        let symbol = declared.and_then(|meaning| self.index.symbol(*meaning)).unwrap_or(origin);
        let mentions = self.index.mentions.iter();
        mentions
            .filter(move |(_, it)| self.index.symbol(**it) == Some(symbol))
            .map(|(span, _)| *span)
    }

    /// Whether a file uses names here that it cannot reach when it is compiled `alone`.
    pub fn completes(&self, alone: &Analysis) -> bool {
        let file = self.file(alone.key(FileId(0)));
        let mentions = self.index.mentions.iter().filter(|(span, _)| Some(span.file) == file);
        let mut origins = mentions.filter_map(|(_, meaning)| meaning.origin);
        origins.any(|origin| alone.file(self.key(origin.file)).is_none())
    }
}

/// Libraries, and other text that is in no file, have keys like `<std.human>`.
pub(super) fn is_on_disk(key: &str) -> bool {
    !key.starts_with('<')
}
