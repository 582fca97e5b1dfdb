//! Hover, and the signature of the call that the cursor is in.

use gen_lsp_types::{self as lsp, ParameterInformation, ParameterInformationLabel};

use super::describe::{Description, markdown};
use super::glossary;
use super::navigation::{Found, name_at};
use super::workspace::{Spot, Workspace};
use crate::syntax::{Cursor, Kind};

pub(super) fn hover(
    workspace: &mut Workspace,
    place: &lsp::TextDocumentPositionParams,
) -> Option<lsp::Hover> {
    let spot = workspace.spot(place)?;
    let (word, description) = described(workspace, &spot)?;
    let range = Some(workspace.ruler(&spot.analysis, spot.file).between(word));
    Some(lsp::Hover { contents: description.markdown().into(), range })
}

fn described(workspace: &Workspace, spot: &Spot) -> Option<(std::ops::Range<usize>, Description)> {
    if let Some(Found { analysis, word, meaning }) = name_at(workspace, spot) {
        let description = Description::of(&analysis, &spot.text()[word.clone()], meaning);
        return Some((word, description));
    }
    let word = Cursor::at(spot.text(), spot.offset)?.word;
    Some((word.clone(), glossary::entry(&spot.text()[word], Kind::Keyword)?))
}

pub(super) fn signature(
    workspace: &mut Workspace,
    place: &lsp::TextDocumentPositionParams,
) -> Option<lsp::SignatureHelp> {
    let spot = workspace.spot(place)?;
    let (bracket, commas) = Cursor::call_at(spot.text(), spot.offset)?;
    let (_, Description { code, words }) = described(workspace, &Spot { offset: bracket, ..spot })?;
    let label = code.split_whitespace().collect::<Vec<_>>().join(" ");
    let parameters = parameters(&label)?;
    // A definition's body is no part of its signature.
    let end = parameters.last().map_or(0, |last| last.end);
    let label = label[end..].find(" = ").map_or(&*label, |body| &label[..end + body]);
    let units = |offset: usize| label[..offset].encode_utf16().count() as u32;
    let parameters = parameters.iter().map(|place| ParameterInformation {
        label: ParameterInformationLabel::Tuple((units(place.start), units(place.end))),
        documentation: None,
    });
    let signature = lsp::SignatureInformation {
        label: label.to_owned(),
        documentation: (!words.is_empty()).then(|| markdown(&words).into()),
        parameters: Some(parameters.collect()),
        active_parameter: None,
    };
    Some(lsp::SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(lsp::ActiveParameter::Int(commas as u32)),
    })
}

/// The places of the items in the first brackets of a signature.
fn parameters(signature: &str) -> Option<Vec<std::ops::Range<usize>>> {
    let (mut places, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, mark) in signature.match_indices(['(', ')', ',']) {
        if depth == 1 && mark != "(" {
            let item = signature[start..at].trim_start();
            let first = at - item.len();
            places.extend((!item.is_empty()).then(|| first..first + item.trim_end().len()));
        }
        match (mark, depth) {
            (")", 1) => return Some(places),
            ("(", 0) | (",", 1) => start = at + 1,
            _ => {}
        }
        depth += i32::from(mark == "(") - i32::from(mark == ")");
    }
    None
}
