//! The documents that the editor has open, and what has been worked out about them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use gen_lsp_types::{self as lsp, Location, TextDocumentContentChangeEvent as Change, Uri};

use super::Host;
use super::analysis::{Analysis, Texts, is_on_disk};
use super::places::{Ruler, path_of, uri_of};
use super::users::Users;
use crate::compile::LIBRARIES;
use crate::source::{Code, FileId, SourceFile, Span, resolve_path};

/// So many of a file's users are tried, in search of the scenario that it is a part of.
const MAX_USERS_TRIED: usize = 8;

pub(super) struct Document {
    pub uri: Uri,
    pub version: i32,
    pub key: String,
    /// Its name is the path that it is compiled under.
    pub file: SourceFile,
    has_mark: bool,
    /// The scenario that it is read in: its own or, if it is only a part of one, that one.
    context: Option<Rc<Analysis>>,
}

/// A place in an open document.
pub(super) struct Spot {
    pub analysis: Rc<Analysis>,
    pub file: FileId,
    pub offset: usize,
}

pub(super) struct Workspace<'a> {
    host: &'a dyn Host,
    folders: Vec<String>,
    documents: BTreeMap<String, Document>,
    users: Option<Users>,
}

impl Document {
    pub fn ruler(&self) -> Ruler<'_> {
        Ruler { file: &self.file, has_mark: self.has_mark }
    }

    fn set_text(&mut self, text: String) {
        let unmarked = text.strip_prefix('\u{feff}').map(str::to_owned);
        self.has_mark = unmarked.is_some();
        self.file = SourceFile::new(&self.file.name, unmarked.unwrap_or(text));
    }

    fn apply(&mut self, change: Change) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.set_text(whole.text),
            Change::TextDocumentContentChangePartial(part) => {
                let mark = if self.has_mark { "\u{feff}" } else { "" };
                let marked = SourceFile::new("", [mark, &self.file.text].concat());
                let ruler = Ruler { file: &marked, has_mark: false };
                let (start, end) = (ruler.offset(part.range.start), ruler.offset(part.range.end));
                let mut text = marked.text;
                text.replace_range(start..end.max(start), &part.text);
                self.set_text(text);
            }
        }
    }
}

impl Spot {
    pub fn text(&self) -> &str {
        self.analysis.text(self.file)
    }
}

impl<'a> Workspace<'a> {
    pub fn new(host: &'a dyn Host, folders: Vec<String>) -> Workspace<'a> {
        Workspace { host, folders, documents: BTreeMap::new(), users: None }
    }

    pub fn open(&mut self, item: lsp::TextDocumentItem) {
        let path = path_of(&item.uri.0);
        let identity = self.host.identity(&path);
        let is_unpacked =
            |name: &&str| self.host.identity(&self.host.library_path(name)) == identity;
        let library = LIBRARIES.iter().map(|(name, _)| *name).find(is_unpacked);
        let path = library.map_or(path, |name| format!("<{name}>"));
        let mut document = Document {
            uri: item.uri,
            version: item.version,
            key: self.host.identity(&path),
            file: SourceFile::new(&path, String::new()),
            has_mark: false,
            context: None,
        };
        document.set_text(item.text);
        self.documents.insert(document.uri.0.clone(), document);
        self.forget_disk();
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let uri = &params.text_document.text_document_identifier.uri;
        let Some(document) = self.documents.get_mut(&uri.0) else { return };
        document.version = params.text_document.version;
        params.content_changes.into_iter().for_each(|change| document.apply(change));
        let key = document.key.clone();
        for document in self.documents.values_mut() {
            // One with errors may have just become a part of the changed file's scenario.
            document.context.take_if(|it| it.file(&key).is_some() || it.has_errors());
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.remove(&uri.0);
        self.forget_disk();
    }

    pub fn change_folders(&mut self, added: Vec<String>, removed: &[String]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
        self.forget_disk();
    }

    /// Drops all that rests on files which may have changed.
    pub fn forget_disk(&mut self) {
        self.users = None;
        for document in self.documents.values_mut() {
            document.key = self.host.identity(&document.file.name);
            document.context = None;
        }
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(&uri.0)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values()
    }

    pub fn opened(&self, key: &str) -> Option<&Document> {
        self.documents().find(|document| document.key == key)
    }

    /// Compiles a file as the editor has it, but with some texts changed.
    pub fn analyse<'t>(&'t self, path: &str, mut changed: Texts<'t>) -> Option<Analysis> {
        for document in self.documents() {
            changed.entry(&document.key).or_insert(&document.file.text);
        }
        Analysis::of(path, &changed, self.host)
    }

    /// The text of a scenario, as the editor or else the disk has it.
    pub fn read(&self, path: &str) -> Option<(Uri, SourceFile, bool)> {
        if let Some(document) = self.opened(&self.host.identity(path)) {
            return Some((document.uri.clone(), document.file.clone(), document.has_mark));
        }
        let mut sources = crate::source::SourceMap::default();
        let file = sources.add_bytes(path, &self.host.read(path).ok()?).ok()?;
        Some((uri_of(path), sources.file(file).clone(), false))
    }

    /// The scenario that a document is read in, and which file of it the document is.
    pub fn context(&mut self, uri: &Uri) -> Option<(Rc<Analysis>, FileId)> {
        let document = self.document(uri)?;
        let analysis = match &document.context {
            Some(known) => known.clone(),
            None => {
                let alone = self.analyse(&document.file.name, Texts::new())?;
                Rc::new(self.whole_of(&alone).unwrap_or(alone))
            }
        };
        let document = self.documents.get_mut(&uri.0)?;
        let file = analysis.file(&document.key)?;
        document.context = Some(analysis.clone());
        Some((analysis, file))
    }

    /// A file may rely on names from the files that use it, or that they use.
    fn whole_of(&mut self, alone: &Analysis) -> Option<Analysis> {
        alone.diagnostics.iter().find(|it| it.code == Code::UNKNOWN_NAME)?;
        let users = self.users().of(alone.key(FileId(0)));
        let outermost_first = users.iter().rev().take(MAX_USERS_TRIED);
        let mut wholes = outermost_first.filter_map(|path| self.analyse(path, Texts::new()));
        wholes.find(|whole| whole.completes(alone))
    }

    pub fn spot(&mut self, place: &lsp::TextDocumentPositionParams) -> Option<Spot> {
        let (analysis, file) = self.context(&place.text_document.uri)?;
        let offset = self.ruler(&analysis, file).offset(place.position);
        Some(Spot { analysis, file, offset })
    }

    /// The workspace's folders are searched, and so is that of any document outside them.
    pub fn users(&mut self) -> &Users {
        let on_disk = || self.documents.values().filter(|it| is_on_disk(&it.key));
        let users = self.users.get_or_insert_with(|| {
            let paths =
                on_disk().filter(|it| it.uri.0.starts_with("file:")).map(|it| &it.file.name);
            let is_inside = |path: &str| {
                self.folders.iter().any(|it| std::path::Path::new(path).starts_with(it))
            };
            let strays = paths.filter(|path| !is_inside(path)).map(|path| resolve_path(path, "."));
            let folders: BTreeSet<String> = strays.chain(self.folders.iter().cloned()).collect();
            Users::in_folders(&folders, self.host)
        });
        on_disk().for_each(|it| users.note(&it.file.name, &it.file.text, self.host));
        users
    }

    pub fn ruler<'r>(&self, analysis: &'r Analysis, file: FileId) -> Ruler<'r> {
        let has_mark = self.opened(analysis.key(file)).is_some_and(|document| document.has_mark);
        Ruler { file: analysis.sources().file(file), has_mark }
    }

    /// A library is written out for the editor to open.
    pub fn uri(&self, analysis: &Analysis, file: FileId) -> Option<Uri> {
        let key = analysis.key(file);
        if let Some(document) = self.opened(key) {
            return Some(document.uri.clone());
        }
        if is_on_disk(key) {
            return Some(uri_of(&analysis.sources().file(file).name));
        }
        let (name, text) = LIBRARIES.iter().find(|(name, _)| format!("<{name}>") == key)?;
        self.host.unpack_library(name, text).ok()?;
        Some(uri_of(&self.host.library_path(name)))
    }

    pub fn location(&self, analysis: &Analysis, span: Span) -> Option<Location> {
        let range = self.ruler(analysis, span.file).range(span);
        Some(Location { uri: self.uri(analysis, span.file)?, range })
    }
}
