//! Translations, as gettext files: writes a scenario's template, and applies a PO file to it.

mod catalogue;
mod charset;
mod messages;
mod placeholders;
mod po;
mod template;

use std::sync::Arc;

pub(crate) use catalogue::Coverage;
pub(crate) use template::template;

use crate::ir::{Program, Translation};
use crate::source::{Code, Diagnostic};
use crate::syntax::MAX_ERRORS;

impl Code {
    const BAD_PO: Code = Code(120);
    const BAD_PLACEHOLDER: Code = Code(121);
    const UNTRANSLATED: Code = Code(122);
    const UNUSED_TRANSLATION: Code = Code(123);
}

/// Has the program's runs shown in the language of a PO file, from now on.
///
/// The file joins the program's sources only if it has errors, for them to point into. So it is never saved with a run.
pub(crate) fn translate(
    program: &mut Program,
    name: &str,
    bytes: &[u8],
) -> Result<Coverage, Vec<Diagnostic>> {
    let files = program.sources.files().len();
    let (translation, coverage) = read(program, name, bytes)?;
    program.sources.truncate(files);
    program.translation = Arc::new(translation);
    Ok(coverage)
}

/// How well a PO file fits the program. The file joins the program's sources.
pub(crate) fn check(
    program: &mut Program,
    name: &str,
    bytes: &[u8],
) -> Result<Coverage, Vec<Diagnostic>> {
    read(program, name, bytes).map(|(_, coverage)| coverage)
}

fn read(
    program: &mut Program,
    name: &str,
    bytes: &[u8],
) -> Result<(Translation, Coverage), Vec<Diagnostic>> {
    let (file, charset) =
        charset::add_file(&mut program.sources, name, bytes).map_err(|error| {
            let is_compiled = name.to_lowercase().ends_with(".mo");
            vec![
                error.with_hint(
                    is_compiled.then(|| "give the .po file that it was made from".into()),
                ),
            ]
        })?;
    let text = &program.sources.file(file).text;
    let entries = po::read(file, text, charset).map_err(|error| vec![error])?;
    catalogue::fit(&messages::all(program), &entries).map_err(|mut errors| {
        errors.sort_by_key(|error| error.span);
        errors.dedup();
        errors.truncate(MAX_ERRORS);
        errors
    })
}
