use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use miette::miette;
use similar::TextDiff;

use super::files::{self, scenarios_in};
use super::output::{Done, Failure, note, verdict};
use crate::source::{FileId, MAX_FILE_BYTES, SourceMap, counted};
use crate::syntax::format;

const STANDARD_INPUT: &str = "-";

#[derive(clap::Args)]
pub(super) struct FmtArgs {
    /// Files, or folders to search for .evt files; `-` formats standard input to standard output
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write nothing: show what would change, and fail if anything would
    #[arg(long)]
    check: bool,
}

pub(super) fn run(args: &FmtArgs) -> Done {
    let paths = scenarios_in(&args.paths)?;
    let (mut changed, mut failed) = (0, 0);
    for path in &paths {
        match format_file(path, args.check) {
            Ok(has_changed) => changed += usize::from(has_changed),
            Err(Failure::ClosedPipe) => return Err(Failure::ClosedPipe),
            Err(failure) => {
                note(&failure.text());
                failed += 1;
            }
        }
    }
    if paths != [Path::new(STANDARD_INPUT)] {
        let verb = if args.check { "would change" } else { "changed" };
        let faulty = if failed > 0 {
            format!(", and {failed} could not be formatted")
        } else {
            String::new()
        };
        note(&format!("{changed} of {} {verb}{faulty}.\n", counted(paths.len(), "file")));
    }
    if failed > 0 || (args.check && changed > 0) {
        Err(Failure::Input(String::new()))
    } else {
        Ok(())
    }
}

/// Says whether the layout differs from the file's.
fn format_file(path: &Path, is_check: bool) -> Done<bool> {
    let is_piped = path == Path::new(STANDARD_INPUT);
    let (name, bytes) = match is_piped {
        true => ("<stdin>".to_owned(), read_standard_input()?),
        false => (path.display().to_string(), files::read(path)?),
    };
    let mut sources = SourceMap::default();
    let file = sources.add_bytes(&name, &bytes).map_err(|error| vec![error]);
    let formatted = file.and_then(|file| format(file, &sources.file(file).text));
    let formatted = formatted.map_err(|errors| Failure::of(&errors, &sources))?;
    let text = &sources.file(FileId(0)).text;
    let has_changed = formatted != *text;
    if is_check && has_changed {
        let diff =
            TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(text, &formatted);
        let diff = diff.unified_diff().header(&name, &name).to_string();
        verdict(diff.strip_suffix('\n').unwrap_or(&diff))?;
    } else if is_piped && !is_check {
        std::io::stdout().write_all(&encoded_like(&bytes, &formatted))?;
    } else if has_changed {
        rewrite(path, &encoded_like(&bytes, &formatted))?;
    }
    Ok(has_changed)
}

fn read_standard_input() -> miette::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| miette!("cannot read standard input: {}", error.kind()))
}

/// A file keeps its byte order mark, and the encoding that the mark names.
fn encoded_like(original: &[u8], text: &str) -> Vec<u8> {
    let units = || std::iter::once(0xfeff).chain(text.encode_utf16());
    match original {
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
        [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
        _ => text.as_bytes().to_vec(),
    }
}

fn rewrite(path: &Path, bytes: &[u8]) -> miette::Result<()> {
    let name = path.display();
    match std::fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => {
            Err(miette!(help = "`evt fmt -` reads a pipe", "`{name}` is not a plain file"))
        }
        _ if bytes.len() > MAX_FILE_BYTES => Err(miette!(
            "`{name}` would grow past {} MB, and could not be read",
            MAX_FILE_BYTES >> 20
        )),
        _ => files::write_claimed(path, bytes),
    }
}
