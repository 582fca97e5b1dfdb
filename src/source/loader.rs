use std::path::{Component, Path, PathBuf};

/// Where files come from: a disk, an editor's buffers, or memory.
pub(crate) trait Loader: Sync {
    fn read(&self, path: &str) -> std::io::Result<Vec<u8>>;

    /// A name that is the same however the file is reached, so that it is loaded once.
    fn identity(&self, path: &str) -> String {
        resolve_path("", path)
    }

    /// The text to use for a part of the standard library, in place of this build's.
    fn library(&self, _title: &str) -> Option<&str> {
        None
    }

    /// Whether the files are inside a save or a compiled file. Every row of a sheet is data there,
    /// so that a stored world never changes with what is taken for a footer.
    fn is_stored(&self) -> bool {
        false
    }
}

/// The path of `target` as written inside `file`, with `.` and `..` folded away.
pub(crate) fn resolve_path(file: &str, target: &str) -> String {
    let folder = Path::new(file).parent().unwrap_or(Path::new(""));
    let mut path = PathBuf::new();
    for part in folder.join(target.replace('\\', "/")).components() {
        let can_climb = matches!(path.components().next_back(), Some(Component::Normal(_)));
        match part {
            Component::CurDir => {}
            Component::ParentDir if can_climb => drop(path.pop()),
            _ => path.push(part),
        }
    }
    path.to_string_lossy().replace('\\', "/")
}

#[cfg(test)]
mod tests {
    use super::resolve_path;

    #[test]
    fn paths_are_relative_to_the_importing_file() {
        assert_eq!(resolve_path("a/b/c.evt", "../kit.evt"), "a/kit.evt");
        assert_eq!(resolve_path("c.evt", "../kit.evt"), "../kit.evt");
        assert_eq!(resolve_path("./c.evt", "town\\people.evt"), "town/people.evt");
        assert_eq!(resolve_path("a/c.evt", "/lib/kit.evt"), "/lib/kit.evt");
    }
}
