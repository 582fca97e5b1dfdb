use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use miette::miette;

use super::files::{self, Disk};
use super::output::{Done, Failure, note};
use crate::compile::LIBRARIES;
use crate::lsp::{Ending, Host, connect, serve};

/// A workspace may be a home folder, so the search for scenarios stops after so many entries.
const MAX_ENTRIES: usize = 50_000;
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

#[derive(clap::Args)]
pub(super) struct LspArgs {
    /// Talk on standard input and output, as it does anyway; some editors pass this
    #[arg(long = "stdio")]
    _stdio: bool,
}

pub(super) fn run() -> Done {
    if io::stdin().is_terminal() {
        note("This is a language server, for an editor to start. Ctrl-C leaves.\n");
    }
    let (connection, writer) = connect(io::BufReader::new(io::stdin()), io::stdout());
    let ending = serve(&connection, &Disk);
    drop(connection);
    let written = writer.join().unwrap_or(Ok(()));
    written.map_err(|error| miette!("cannot talk to the editor: {error}"))?;
    match ending {
        Ending::Broken(reason) => Err(miette!("cannot talk to the editor: {reason}").into()),
        Ending::Orderly => Ok(()),
        Ending::Abrupt => {
            Err(Failure::Input("error: the editor left without `shutdown`\n".to_owned()))
        }
    }
}

impl Host for Disk {
    /// The shallowest come first. What cannot be read is passed over.
    fn scenarios_in(&self, folder: &str) -> Vec<String> {
        let (mut found, mut folders) = (Vec::new(), VecDeque::from([PathBuf::from(folder)]));
        let mut left = MAX_ENTRIES;
        while let Some(folder) = folders.pop_front().filter(|_| left > 0) {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten().take(left) {
                left -= 1;
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.starts_with('.') || SKIPPED_FOLDERS.contains(&name.as_str()) {
                    continue;
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push_back(entry.path());
                } else if name.to_ascii_lowercase().ends_with(".evt") {
                    found.push(entry.path().to_string_lossy().into_owned());
                }
            }
        }
        found
    }

    /// Each version of the libraries has a folder of its own in the user's cache.
    fn library_path(&self, name: &str) -> String {
        let variable =
            |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
        let cache = variable("XDG_CACHE_HOME")
            .or_else(|| variable("LOCALAPPDATA"))
            .or_else(|| Some(variable("HOME")?.join(".cache")))
            .unwrap_or_else(std::env::temp_dir);
        let version = crc32fast::hash(LIBRARIES.map(|(_, text)| text).concat().as_bytes());
        let folder = cache.join("evt").join(format!("stdlib-{version:08x}"));
        folder.join(format!("{name}.evt")).to_string_lossy().into_owned()
    }

    fn unpack_library(&self, name: &str, text: &str) -> io::Result<()> {
        let path = PathBuf::from(self.library_path(name));
        if std::fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes()) {
            return Ok(());
        }
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        files::replace(&path, text.as_bytes())?;
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(path, permissions)
    }
}
