//! From a name to its declaration, and to its other mentions.

use std::collections::BTreeMap;
use std::rc::Rc;

use gen_lsp_types::{self as lsp, Location};

use super::analysis::{Analysis, Texts, is_on_disk};
use super::completion::finished;
use super::workspace::{Spot, Workspace};
use crate::compile::Meaning;
use crate::source::{FileId, Span};
use crate::syntax::{Cursor, composed};

/// A name in a document, and the analysis that its meaning comes from.
pub(super) struct Found {
    pub analysis: Rc<Analysis>,
    pub word: std::ops::Range<usize>,
    pub meaning: Meaning,
}

/// A name in text that does not parse is looked for among the completions there.
pub(super) fn name_at(workspace: &Workspace, spot: &Spot) -> Option<Found> {
    if let Some((span, meaning)) = spot.analysis.index.at(spot.file, spot.offset) {
        let word = span.start as usize..span.end as usize;
        return Some(Found { analysis: spot.analysis.clone(), word, meaning });
    }
    let cursor = Cursor::at(spot.text(), spot.offset).filter(|_| spot.analysis.has_errors())?;
    let name = Some(composed(&spot.text()[cursor.word.clone()])).filter(|it| !it.is_empty())?;
    let analysis = finished(workspace, spot, &cursor)?;
    let namesakes = analysis.index.suggestions.iter().filter(|it| it.name == name);
    let meaning = namesakes.min_by_key(|it| (it.is_label, !it.fits))?.meaning;
    Some(Found { analysis: Rc::new(analysis), word: cursor.word, meaning })
}

pub(super) fn definition(
    workspace: &mut Workspace,
    place: &lsp::TextDocumentPositionParams,
) -> Option<Location> {
    let spot = workspace.spot(place)?;
    if let Some(file) = spot.analysis.index.file_named_at(spot.file, spot.offset) {
        return workspace.location(&spot.analysis, Span::new(file, 0, 0));
    }
    let Found { analysis, word, meaning } = name_at(workspace, &spot)?;
    let origin = meaning.origin?;
    if analysis.key(origin.file) != spot.analysis.key(spot.file) {
        return workspace.location(&analysis, origin);
    }
    // Finishing a text moves what follows the cursor, but not in relation to the end.
    let (name, finished) = (analysis.sources().text(origin), analysis.text(origin.file));
    let start = match origin.start as usize {
        start if start <= word.start => start,
        start => (spot.text().len() + start).checked_sub(finished.len())?,
    };
    let origin = Span::new(spot.file, start, start + name.len());
    workspace
        .location(&spot.analysis, origin)
        .filter(|_| spot.analysis.sources().text(origin) == name)
}

pub(super) fn highlights(
    workspace: &mut Workspace,
    place: &lsp::TextDocumentPositionParams,
) -> Option<Vec<lsp::DocumentHighlight>> {
    let Spot { analysis, file, offset } = workspace.spot(place)?;
    let origin = analysis.index.at(file, offset)?.1.origin?;
    let ruler = workspace.ruler(&analysis, file);
    let spans = analysis.mentions_of(origin).filter(|span| span.file == file);
    Some(
        spans.map(|span| lsp::DocumentHighlight { range: ruler.range(span), kind: None }).collect(),
    )
}

pub(super) fn references(
    workspace: &mut Workspace,
    params: &lsp::ReferenceParams,
) -> Option<Vec<Location>> {
    let spot = workspace.spot(&params.text_document_position_params)?;
    let (span, meaning) = spot.analysis.index.at(spot.file, spot.offset)?;
    let Some(origin) = meaning.origin else {
        return Some(built_in(workspace, &spot, span, meaning));
    };
    let mentions = Mentions::find(workspace, &spot.analysis, origin);
    let mut locations = Vec::new();
    for (analysis, file, spans) in mentions.by_file() {
        let Some(uri) = workspace.uri(analysis, file) else { continue };
        let is_home = analysis.key(file) == spot.analysis.key(origin.file);
        let is_wanted = |span: &Span| {
            params.context.include_declaration || !is_home || span.start != origin.start
        };
        let ruler = workspace.ruler(analysis, file);
        let ranges = spans.into_iter().filter(is_wanted).map(|span| ruler.range(span));
        locations.extend(ranges.map(|range| Location { uri: uri.clone(), range }));
    }
    Some(locations)
}

/// What is built in has no declaration to have users, so only this scenario's files are searched.
fn built_in(workspace: &Workspace, spot: &Spot, name: Span, meaning: Meaning) -> Vec<Location> {
    let (analysis, sources) = (&spot.analysis, spot.analysis.sources());
    let alike = analysis.index.mentions.iter().filter(|(span, other)| {
        let is_namesake = sources.text(**span) == sources.text(name);
        is_namesake && other.kind == meaning.kind && other.origin.is_none()
    });
    let own = alike.filter(|(span, _)| is_on_disk(analysis.key(span.file)));
    own.filter_map(|(span, _)| workspace.location(analysis, *span)).collect()
}

/// The mentions of one thing, in each scenario of the workspace that can see it.
pub(super) struct Mentions(pub Vec<(Rc<Analysis>, Vec<Span>)>);

impl Mentions {
    pub fn find(workspace: &mut Workspace, home: &Rc<Analysis>, origin: Span) -> Mentions {
        let origin = home
            .index
            .mentions
            .get(&origin)
            .and_then(|it| home.index.symbol(*it))
            .unwrap_or(origin);
        let key = home.key(origin.file);
        let mut roots = workspace.users().of(key);
        roots.retain(|path| path != home.root());
        let others = roots.iter().filter_map(|path| workspace.analyse(path, Texts::new()));
        let found = [home.clone()].into_iter().chain(others.map(Rc::new)).filter_map(|analysis| {
            let spans =
                analysis.mentions_of(Span { file: analysis.file(key)?, ..origin }).collect();
            Some((analysis, spans))
        });
        Mentions(found.collect())
    }

    /// Each file once, with an analysis that has it and its mentions in order.
    pub fn by_file(&self) -> Vec<(&Analysis, FileId, Vec<Span>)> {
        let mut files = BTreeMap::new();
        for (analysis, spans) in &self.0 {
            for span in spans {
                let first = (&**analysis, span.file, Vec::new());
                let (_, file, known) = files.entry(analysis.key(span.file)).or_insert(first);
                known.push(Span { file: *file, ..*span });
            }
        }
        for (.., spans) in files.values_mut() {
            spans.sort_unstable();
            spans.dedup();
        }
        files.into_values().collect()
    }
}
