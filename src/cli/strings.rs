use std::io::{self, Write};
use std::path::{Path, PathBuf};

use miette::miette;

use super::output::{Done, Failure, note};
use super::{files, scenario};
use crate::disk::name_of;
use crate::ir::Program;
use crate::lang;
use crate::source::counted;
use crate::syntax::MAX_ERRORS;

#[derive(clap::Args)]
pub(super) struct StringsArgs {
    /// A .evt source, or a compiled .evtc
    file: PathBuf,
    /// Where to write the template [default: standard output]
    #[arg(short, long, value_name = "F.pot")]
    output: Option<PathBuf>,
    /// Write nothing, and list what this translation lacks or has no use for
    #[arg(long, value_name = "F.po", conflicts_with = "output")]
    check: Option<PathBuf>,
}

pub(super) fn run(args: &StringsArgs) -> Done {
    let mut program = scenario::open(&args.file)?.into_program();
    if let Some(path) = &args.check {
        return check(&mut program, path);
    }
    let title = args.file.file_stem().unwrap_or_default().to_string_lossy();
    let template = lang::template(&program, &title);
    let Some(path) = &args.output else {
        return Ok(io::stdout().write_all(template.as_bytes())?);
    };
    if path.exists() && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("po")) {
        let help =
            "write a .pot file, and update the translation from it with Poedit or `msgmerge`";
        let path = path.display();
        return Err(
            miette!(help = help, "`{path}` is a translation, and is not written over").into()
        );
    }
    files::write(path, template.as_bytes(), files::guard(&args.file, &program.sources))?;
    note(&format!("Wrote {}.\n", path.display()));
    Ok(())
}

/// Applies `--lang`, and says if some texts will stay as they are.
pub(super) fn translate(program: &mut Program, path: &Path) -> Done {
    let coverage = lang::translate(program, &name_of(path), &files::read(path)?)
        .map_err(|errors| Failure::of(&errors, &program.sources))?;
    if coverage.untranslated > 0 {
        note(&format!(
            "note: {}; `evt strings --check` lists the others\n",
            tally(&coverage, path)
        ));
    }
    Ok(())
}

fn check(program: &mut Program, path: &Path) -> Done {
    let mut coverage = lang::check(program, &name_of(path), &files::read(path)?)
        .map_err(|errors| Failure::of(&errors, &program.sources))?;
    coverage.warnings.truncate(MAX_ERRORS);
    note(&Failure::of(&coverage.warnings, &program.sources).text());
    for phrase in &coverage.missing_phrases {
        note(&format!("note: evt's own phrase `{phrase}` has no entry\n"));
    }
    note(&format!("{}.\n", tally(&coverage, path)));
    if coverage.warnings.is_empty() { Ok(()) } else { Err(Failure::Input(String::new())) }
}

fn tally(coverage: &lang::Coverage, path: &Path) -> String {
    let (translated, all) = (coverage.messages - coverage.untranslated, coverage.messages);
    format!("`{}` translates {translated} of {}", path.display(), counted(all, "text"))
}
