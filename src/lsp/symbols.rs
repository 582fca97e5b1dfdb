//! The outline of a document, and the search for a declaration anywhere in the workspace.

use gen_lsp_types::{self as lsp, DocumentSymbol, SymbolInformation, SymbolKind};

use super::places::Ruler;
use super::workspace::Workspace;
use crate::source::{FileId, MAX_FILE_BYTES};
use crate::syntax::{Heading, Kind, outline, parse_file};

const MAX_FOUND: usize = 500;

pub(super) fn of_document(
    workspace: &Workspace,
    params: &lsp::DocumentSymbolParams,
) -> Option<Vec<DocumentSymbol>> {
    let document = workspace.document(&params.text_document.uri)?;
    Some(symbols(headings(&document.file.text), document.ruler()))
}

fn headings(text: &str) -> Vec<Heading> {
    if text.len() > MAX_FILE_BYTES {
        return Vec::new();
    }
    outline(&parse_file(FileId(0), text, &mut Vec::new()), text)
}

fn symbols(headings: Vec<Heading>, ruler: Ruler) -> Vec<DocumentSymbol> {
    let symbol = |Heading { name, kind, span, children }| {
        // Editors refuse a symbol with a blank name, which a test may have.
        let title = if name.text.trim().is_empty() { "\"\"".to_owned() } else { name.text };
        let keyword = ruler.file.text[span.start as usize..].split([' ', '\t']).next();
        let is_alike =
            matches!(kind, Kind::Event | Kind::Rule | Kind::Net | Kind::Map | Kind::Test);
        let detail = keyword.filter(|_| is_alike).map(str::to_owned);
        let (range, selection) = (ruler.range(span), ruler.range(name.span));
        let children = Some(symbols(children, ruler));
        DocumentSymbol::new(
            title,
            detail,
            symbol_kind(kind),
            None,
            None,
            range,
            selection,
            children,
        )
    };
    headings.into_iter().map(symbol).collect()
}

pub(super) fn search(
    workspace: &mut Workspace,
    params: &lsp::WorkspaceSymbolParams,
) -> Vec<SymbolInformation> {
    let query = params.query.to_lowercase();
    let paths: Vec<String> = workspace.users().paths().map(str::to_owned).collect();
    let mut found = Vec::new();
    for (uri, file, has_mark) in paths.iter().filter_map(|path| workspace.read(path)) {
        if found.len() >= MAX_FOUND || !file.text.to_lowercase().contains(&query) {
            continue;
        }
        for heading in headings(&file.text) {
            let parts = heading.children.iter().map(|it| (it, Some(&heading.name.text)));
            for (Heading { name, kind, .. }, container) in
                [(&heading, None)].into_iter().chain(parts)
            {
                if matches!(kind, Kind::World | Kind::Role)
                    || !name.text.to_lowercase().contains(&query)
                {
                    continue;
                }
                let range = Ruler { file: &file, has_mark }.range(name.span);
                let base = lsp::BaseSymbolInformation {
                    name: name.text.clone(),
                    kind: symbol_kind(*kind),
                    tags: None,
                    container_name: container.cloned(),
                };
                found.push(SymbolInformation::new(
                    None,
                    lsp::Location { uri: uri.clone(), range },
                    base,
                ));
            }
        }
    }
    found.truncate(MAX_FOUND);
    found
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Type => SymbolKind::Class,
        Kind::Enum => SymbolKind::Enum,
        Kind::Member | Kind::State => SymbolKind::EnumMember,
        Kind::Attribute | Kind::Joint | Kind::Part | Kind::Concept => SymbolKind::Field,
        Kind::Relation => SymbolKind::Property,
        Kind::Define | Kind::Function | Kind::Map | Kind::Test => SymbolKind::Function,
        Kind::Param => SymbolKind::Constant,
        Kind::Entity => SymbolKind::Object,
        Kind::Body => SymbolKind::Struct,
        Kind::Motion | Kind::Action => SymbolKind::Method,
        Kind::Event | Kind::Net => SymbolKind::Event,
        Kind::Rule => SymbolKind::Interface,
        Kind::Role | Kind::Variable | Kind::Measure => SymbolKind::Variable,
        Kind::DramaKey | Kind::Keyword => SymbolKind::Key,
        Kind::World => SymbolKind::Namespace,
    }
}
