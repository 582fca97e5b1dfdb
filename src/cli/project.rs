//! Several files at once, of which some are parts of others.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::files::Disk;
use super::scenario::compile_file;
use crate::compile::{Compiled, compile};
use crate::disk::name_of;
use crate::ir::write_text;
use crate::source::{Diagnostic, FileId, Loader};
use crate::syntax::ast::Item;
use crate::syntax::parse_file;

/// A file of a project, compiled.
pub(super) struct Member {
    pub compiled: Compiled,
    pub diagnostics: Vec<Diagnostic>,
    pub is_part: bool,
}

/// Which files use which.
pub(super) struct Project<'a> {
    files: Vec<File<'a>>,
}

struct File<'a> {
    path: &'a Path,
    identity: String,
    /// The identities of all the files that it is made from.
    sources: HashSet<String>,
}

/// The disk, but for one name, which stands for the tests of a part and not for the part itself.
struct TestsApart<'a>(&'a str);

impl<'a> Project<'a> {
    pub fn of(paths: &'a [PathBuf]) -> Project<'a> {
        let file = |path: &'a PathBuf| {
            // A pipe can be read only once, and a file alone is nobody's part.
            let compiled = (paths.len() > 1 && path.is_file()).then(|| compile_file(path).ok());
            let sources = compiled.flatten().map(|(compiled, _)| {
                let files = compiled.program.sources.files().iter();
                files.map(|file| Disk.identity(&file.name)).collect()
            });
            File {
                path,
                identity: Disk.identity(&name_of(path)),
                sources: sources.unwrap_or_default(),
            }
        };
        Project { files: paths.iter().map(file).collect() }
    }

    /// A part that cannot stand alone gives only its tests, in the first scenario that uses it.
    ///
    /// So there is nothing for one that has no tests: the scenario has all of it.
    pub fn compile(&self, path: &Path) -> miette::Result<Option<Member>> {
        let (compiled, diagnostics) = compile_file(path)?;
        let whole = self.whole_of(path);
        let Some(whole) = whole.filter(|_| diagnostics.iter().any(Diagnostic::is_error)) else {
            return Ok(Some(Member { compiled, diagnostics, is_part: whole.is_some() }));
        };
        let text = compiled.program.sources.file(FileId(0)).text.as_str();
        let Some(tests) = tests_of(text) else { return Ok(None) };
        let text = format!("{tests}\nuse {}\n", write_text(&name_of(Path::new(&whole.identity))));
        // No `use` line leads to a name with a `.` among its folders.
        let name = match name_of(path) {
            name if name.starts_with("./") => name,
            name if path.is_relative() => format!("./{name}"),
            name => name.replacen('/', "/./", 1),
        };
        let (compiled, mut diagnostics) = compile(&name, text.as_bytes(), &TestsApart(&name));
        diagnostics.retain(Diagnostic::is_error);
        Ok(Some(Member { compiled, diagnostics, is_part: true }))
    }

    /// The first file that uses this one, and is no part itself.
    fn whole_of(&self, path: &Path) -> Option<&File<'a>> {
        let part = self.files.iter().find(|file| file.path == path)?;
        let is_whole = |file: &&File| !self.files.iter().any(|other| other.has_part(file));
        self.files.iter().filter(|file| file.has_part(part)).find(is_whole)
    }
}

impl File<'_> {
    /// Two files that use each other are both whole.
    fn has_part(&self, other: &File) -> bool {
        self.sources.contains(&other.identity) && !other.sources.contains(&self.identity)
    }
}

/// The text with all but its tests blanked, so that they keep their places. There is none without a test.
fn tests_of(text: &str) -> Option<String> {
    let file = parse_file(FileId(0), text, &mut Vec::new());
    let tests = file.declarations.iter().filter(|it| matches!(it.node, Item::Test { .. }));
    let (mut kept, mut has_test) = (String::new(), false);
    for span in tests.map(|test| test.span) {
        let before = text.get(kept.len()..span.start as usize)?.bytes();
        kept.extend(
            before.map(|byte| if b"\r\n".contains(&byte) { char::from(byte) } else { ' ' }),
        );
        kept += text.get(span.start as usize..span.end as usize)?;
        has_test = true;
    }
    has_test.then_some(kept)
}

impl Loader for TestsApart<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        Disk.read(path)
    }

    fn identity(&self, path: &str) -> String {
        if path == self.0 { path.to_owned() } else { Disk.identity(path) }
    }
}
