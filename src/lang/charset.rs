//! Decodes a PO file in the charset that its header declares.

use encoding_rs::{Encoding, UTF_8};

use crate::source::{Code, Diagnostic, FileId, SourceMap, Span};

/// gettext's names that `encoding_rs` lacks, or gives another meaning. `CHARSET` is a template's blank.
const ALIASES: [(&str, &str); 9] = [
    ("charset", "utf-8"),
    ("ascii", "utf-8"),
    ("us-ascii", "utf-8"),
    ("ansi_x3.4-1968", "utf-8"),
    ("cp874", "windows-874"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
];

/// Also gives the charset that the file's escaped bytes are in.
pub(super) fn add_file(
    sources: &mut SourceMap,
    name: &str,
    bytes: &[u8],
) -> Result<(FileId, &'static Encoding), Diagnostic> {
    let Some(label) = declared(bytes).filter(|_| Encoding::for_bom(bytes).is_none()) else {
        return Ok((sources.add_bytes(name, bytes)?, UTF_8));
    };
    let alias = ALIASES.iter().find(|(alias, _)| *alias == label).map_or(&*label, |it| it.1);
    let charset = Encoding::for_label_no_replacement(alias.as_bytes());
    let is_utf8 = !bytes.is_ascii() && str::from_utf8(bytes).is_ok();
    let message = match charset.map(Encoding::output_encoding) {
        // A charset of single bytes reads any file, so its letters would be garbled with no error.
        Some(charset) if charset.is_single_byte() && is_utf8 => {
            format!("the header says that this file is in `{label}`, but it is in UTF-8")
        }
        Some(charset) => return Ok((sources.add_encoded(name, bytes, charset)?, charset)),
        None if bytes.is_ascii() || is_utf8 => return Ok((sources.add_bytes(name, bytes)?, UTF_8)),
        None => format!("evt cannot read the charset `{label}`"),
    };
    let text = String::from_utf8_lossy(bytes).into_owned();
    let lower = text.to_ascii_lowercase();
    let found = lower.find(&format!("charset={label}")).map(|at| at + "charset=".len());
    let (start, end) = found.map_or((0, 0), |start| (start, start + label.len()));
    let span = Span::new(sources.add(name, text), start, end);
    Err(Diagnostic::error(Code::BAD_PO, span, message)
        .with_help("save the file as UTF-8, with `charset=UTF-8` in its header"))
}

/// The header's charset, in lower case. Its field may be wrapped over several lines.
fn declared(bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes).to_ascii_lowercase();
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with('#'));
    let joined: String = lines.flat_map(|line| line.split('"')).collect();
    let header = joined.split("msgid").nth(1)?.trim_start().strip_prefix("msgstr")?;
    let field = header.split_once("content-type:")?.1.split("\\n").next()?;
    let label = field.split_once("charset=")?.1.split([';', ' ', '\t']).next()?;
    Some(label.to_owned())
}
