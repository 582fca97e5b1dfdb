//! Which files of the workspace use which. A glance at the text is enough: it may find a use that
//! is not one, but compiling the file then settles that.

use std::collections::{BTreeMap, BTreeSet};

use super::Host;
use crate::source::{SourceMap, resolve_path};
use crate::syntax::is_word_part;

/// The files by their keys.
#[derive(Default)]
pub(super) struct Users(BTreeMap<String, User>);

struct User {
    path: String,
    /// The keys of the files, libraries and sheets that it names.
    uses: Vec<String>,
}

impl Users {
    pub fn in_folders(folders: &BTreeSet<String>, host: &dyn Host) -> Users {
        let mut users = Users::default();
        for path in folders.iter().flat_map(|folder| host.scenarios_in(folder)) {
            let mut sources = SourceMap::default();
            if let Ok(Ok(file)) = host.read(&path).map(|bytes| sources.add_bytes(&path, &bytes)) {
                users.note(&path, &sources.file(file).text, host);
            }
        }
        users
    }

    pub fn note(&mut self, path: &str, text: &str, host: &dyn Host) {
        let named = ["use", "from"].into_iter().flat_map(|keyword| {
            let after = text.match_indices(keyword).map(|(at, word)| &text[at + word.len()..]);
            after.filter_map(|rest| key_named(rest, path, host))
        });
        self.0.insert(host.identity(path), User { path: path.to_owned(), uses: named.collect() });
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(|user| user.path.as_str())
    }

    /// The paths of the files that use this one, directly or not. The nearest come first.
    pub fn of(&self, key: &str) -> Vec<String> {
        let (mut reached, mut paths) = (indexmap::IndexSet::from([key]), Vec::new());
        let mut next = 0;
        while let Some(&used) = reached.get_index(next) {
            next += 1;
            for (key, user) in &self.0 {
                if user.uses.iter().any(|it| it == used) && reached.insert(key) {
                    paths.push(user.path.clone());
                }
            }
        }
        paths
    }
}

/// The key of the path or the library that a text starts with.
fn key_named(text: &str, user: &str, host: &dyn Host) -> Option<String> {
    let text = text.trim_start_matches([' ', '\t']);
    if text.starts_with("std.") {
        let name = text.split(|letter| letter != '.' && !is_word_part(letter)).next()?;
        return Some(format!("<{name}>"));
    }
    let path = text.strip_prefix('"')?.split(['"', '\n']).next()?;
    Some(host.identity(&resolve_path(user, path)))
}
