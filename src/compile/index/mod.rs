//! Takes down what each name means, for an editor. An ordinary compilation keeps no index.
//!
//! Wherever the compiler looks a name up, it says here what it is looking [`Among`]. That gives the
//! name's meaning and, if the name is the cursor's, all the others that could stand there.

mod meanings;
mod suggestions;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use suggestions::Suggestion;

use super::nets::states_in;
use super::sheets::Cell;
use super::symbols::{Callable, Layer};
use super::{Compiled, Compiler, Scope};
use crate::ir::{EnumId, EventId, MapId, NormId, Program, Role, Type, TypeId};
use crate::source::{Diagnostic, FileId, Loader, Span};
use crate::syntax::ast::{self, Name};
use crate::syntax::{CURSOR, Heading, Kind, composed, is_word_part, outline};

/// Compiles as [`compile`](super::compile) does, and keeps an index.
pub(crate) fn compile_indexed(
    path: &str,
    bytes: &[u8],
    loader: &dyn Loader,
) -> (Program, Index, Vec<Diagnostic>) {
    let mut compiled = Compiled { program: Program::default(), symbols: Default::default() };
    let mut compiler = Compiler::new(&mut compiled, Scope::default());
    compiler.index = Some(Box::default());
    compiler.load_and_lower(path, bytes, loader);
    let index = compiler.finish_index().unwrap_or_default();
    let diagnostics = compiler.finish();
    (compiled.into_program(), index, diagnostics)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Meaning {
    pub kind: Kind,
    /// The name in its declaration. What is built in has none.
    pub origin: Option<Span>,
    pub ty: Option<Type>,
}

#[derive(Default)]
pub(crate) struct Index {
    /// Every name that was understood, declarations included.
    pub mentions: BTreeMap<Span, Meaning>,
    /// The whole of each declaration, by its origin.
    pub declarations: FxHashMap<Span, Span>,
    pub suggestions: Vec<Suggestion>,
    /// The files that `use` lines and paths name.
    links: Vec<(Span, FileId)>,
    /// The origins that the compiler's own tables do not keep: by kind, owner and name.
    origins: FxHashMap<(Kind, u32, String), Span>,
    /// The versions of an action share a name, so each stands for the one that it overrides.
    overridden: FxHashMap<Span, Span>,
    /// The actions that `performing` asks about, which it does by name alone.
    performed: FxHashSet<String>,
    salvaged: FxHashSet<Span>,
}

/// The names that can stand in one place.
#[derive(Clone, Copy)]
pub(super) enum Among {
    /// As a file of this layer sees them.
    Types(Layer),
    /// With the type that is wanted, if one is.
    Values(Type),
    Params,
    Members(EnumId),
    Attributes(Type),
    Functions,
    Events,
    Maps,
    Norms,
    /// What a step, or a change, can start with.
    Steps,
    Changes,
    Roles(EventId),
    NormVariables(NormId),
    States(EventId),
    Concepts(MapId),
    Actions(TypeId),
    AllActions,
    Bodies,
    Motions,
    /// Joints, parts, measures and keys of `drama`: one name is one thing throughout a scenario.
    Shared(Kind),
    Words(&'static [&'static str]),
}

impl Index {
    /// The name that an offset is in, or just after.
    pub fn at(&self, file: FileId, offset: usize) -> Option<(Span, Meaning)> {
        let (span, meaning) = self.mentions.range(..Span::new(file, offset + 1, 0)).next_back()?;
        (span.file == file && offset <= span.end as usize).then_some((*span, *meaning))
    }

    pub fn file_named_at(&self, file: FileId, offset: usize) -> Option<FileId> {
        let holds =
            |span: &Span| span.file == file && (span.start..=span.end).contains(&(offset as u32));
        self.links.iter().find(|(span, _)| holds(span)).map(|(_, named)| *named)
    }

    /// The origin that is the same for all mentions which have to be spelt alike.
    pub fn symbol(&self, meaning: Meaning) -> Option<Span> {
        meaning.origin.map(|origin| self.overridden.get(&origin).copied().unwrap_or(origin))
    }

    fn add_headings(&mut self, headings: Vec<Heading>) {
        for Heading { name, kind, span, children } in headings {
            if !matches!(kind, Kind::World | Kind::Test) {
                self.mentions
                    .insert(name.span, Meaning { kind, origin: Some(name.span), ty: None });
                self.declarations.insert(name.span, span);
            }
            self.add_headings(children);
        }
    }
}

impl Compiler<'_> {
    /// The body of a `define` is taken down where it is declared, and not at each use.
    fn is_indexing(&self) -> bool {
        self.index.is_some() && !self.expansion.is_inside_use()
    }

    pub(super) fn index_declarations(&mut self, files: &[ast::File]) {
        let Some(index) = &mut self.index else { return };
        for file in files {
            if let Some(first) = file.declarations.first() {
                index.add_headings(outline(file, &self.program.sources.file(first.span.file).text));
            }
        }
    }

    pub(super) fn mention(&mut self, name: &Name, among: Among) {
        if !self.is_indexing() {
            return;
        }
        if name.text == CURSOR {
            return self.suggest(among);
        }
        let meaning = self.meaning(&name.text, among, self.symbols.layer(name.span));
        self.note(self.written(name), meaning);
        if let (Among::AllActions, Some(index)) = (among, &mut self.index) {
            index.performed.insert(name.text.clone());
        }
    }

    pub(super) fn link(&mut self, span: Span, file: Option<FileId>) {
        if let Some(index) = &mut self.index {
            index.links.extend(file.map(|file| (span, file)));
        }
    }

    /// A used file's tests are not run, but the names in them are mentions too.
    pub(super) fn index_test(&mut self, name: &Name, lines: &[ast::Spanned<ast::TestLine>]) {
        if self.is_indexing() {
            let errors = self.errors.len();
            self.lower_test(name, lines);
            self.errors.truncate(errors);
            self.program.tests.pop();
        }
    }

    /// A state is declared by its `state` line, if it has one, and otherwise where it is first named.
    pub(super) fn index_states(
        &mut self,
        net: EventId,
        written: &ast::Headed<ast::Spanned<ast::NetClause>>,
    ) {
        if !self.is_indexing() {
            return;
        }
        let mut clauses: Vec<_> = written.clauses.iter().map(|clause| &clause.node).collect();
        clauses.sort_by_key(|clause| !matches!(clause, ast::NetClause::State { .. }));
        for name in clauses.into_iter().flat_map(states_in) {
            self.introduce(name, Kind::State, net.0);
            self.mention(name, Among::States(net));
        }
    }

    /// A name that is being typed as an argument may turn out to be a label.
    pub(super) fn mention_labels(&mut self, call: &ast::Call, among: Among) {
        for arg in &call.args {
            match &arg.label {
                Some(label) => self.mention(label, among),
                None => self.expect_call(&arg.value.target, among),
            }
        }
    }

    /// A sheet may spell the name in its own way, as `Has cup` for `has_cup`.
    pub(super) fn mention_in_sheet(
        &mut self,
        cell: &Cell,
        name: impl Fn(&Self) -> &str,
        among: Among,
    ) {
        if self.is_indexing() {
            let meaning = self.meaning(name(self), among, Layer::Scenario);
            self.note(Some(self.unquoted(cell.span)), meaning);
        }
    }

    /// For a value that should have been a call, as while its name is being typed.
    pub(super) fn expect_call(&mut self, expr: &ast::Expr, among: Among) {
        if matches!(&expr.node, ast::ExprKind::Name(text) if text == CURSOR) && self.is_indexing() {
            self.suggest(among);
        }
    }

    /// Binds a variable that an author has named.
    pub(super) fn bind(&mut self, name: &Name, ty: Type) -> crate::ir::Slot {
        self.declared(name, Kind::Variable, ty);
        self.scope.bind(name, ty)
    }

    pub(super) fn declared_role(&mut self, role: &Role) {
        if self.is_indexing() {
            self.declared(&Name { text: role.name.clone(), span: role.span }, Kind::Role, role.ty);
        }
    }

    /// Notes the type of what a name declares.
    pub(super) fn declared(&mut self, name: &Name, kind: Kind, ty: Type) {
        if !self.is_indexing() || self.written(name).is_none() {
            return;
        }
        let meaning = Meaning { kind, origin: Some(name.span), ty: None };
        if let Some(index) = &mut self.index {
            index.mentions.entry(name.span).or_insert(meaning).ty.get_or_insert(ty);
        }
    }

    /// Notes a name that is declared by its first use. The `owner` tells namesakes apart.
    pub(super) fn introduce(&mut self, name: &Name, kind: Kind, owner: u32) {
        let Some(index) = &mut self.index else { return };
        if name.text == CURSOR {
            let is_shared = matches!(kind, Kind::Part | Kind::Measure | Kind::DramaKey);
            return if is_shared {
                self.suggest(Among::Shared(kind))
            };
        }
        let key = (kind, owner, name.text.clone());
        let origin = Some(*index.origins.entry(key).or_insert(name.span));
        index.mentions.insert(name.span, Meaning { kind, origin, ty: None });
    }

    pub(super) fn introduce_row(&mut self, cell: &Cell) {
        if self.is_indexing() {
            let name = Name { span: self.unquoted(cell.span), ..cell.name() };
            self.introduce(&name, Kind::Entity, 0);
        }
    }

    /// Goes through the arguments of a call that is at fault, only for the names in them.
    pub(super) fn salvage(&mut self, call: &ast::Call, types: &[Type]) {
        // Once is enough, and calls nest.
        let is_new = |index: &mut Index| index.salvaged.insert(call.span);
        if !self.is_indexing() || !self.index.as_deref_mut().is_some_and(is_new) {
            return;
        }
        let errors = self.errors.len();
        for (position, arg) in call.args.iter().enumerate() {
            let value = &arg.value.target;
            let takes_pattern = matches!(call.name.text.as_str(), "caused" | "reached");
            match &value.node {
                ast::ExprKind::Call(inner) if self.is_event(&inner.name) => {
                    drop(self.pattern(inner))
                }
                ast::ExprKind::Name(_) if takes_pattern => self.expect_call(value, Among::Events),
                _ => drop(
                    self.expr_towards(value, types.get(position).copied().unwrap_or(Type::Unknown)),
                ),
            }
        }
        self.errors.truncate(errors);
    }

    fn is_event(&self, name: &Name) -> bool {
        matches!(self.look_up(|names| &names.callables, name), Some(Callable::Event(_)))
    }

    fn finish_index(&mut self) -> Option<Index> {
        let mut index = *self.index.take()?;
        for (name, versions) in &self.symbols.actions {
            // The latest comes first.
            let earliest_first = || versions.iter().rev().map(|&id| &self.program.actions[id]);
            for &id in versions {
                let is_tied = |it: &&crate::ir::Action| {
                    it.overrides.contains(&id) || index.performed.contains(name)
                };
                let eldest = earliest_first()
                    .filter(is_tied)
                    .min_by_key(|it| self.program.lineage(it.by).count());
                index.overridden.extend(eldest.map(|it| (self.program.actions[id].span, it.span)));
            }
        }
        Some(index)
    }

    fn note(&mut self, span: Option<Span>, meaning: Option<Meaning>) {
        if let (Some(index), Some(span), Some(meaning)) = (&mut self.index, span, meaning) {
            index.mentions.insert(span, meaning);
        }
    }

    /// The name's own letters, without the brackets or quotes round them. A name that the compiler
    /// made up has none.
    fn written(&self, name: &Name) -> Option<Span> {
        let text = self.program.sources.text(name.span);
        let mut rest = text;
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '(' | '"'));
            let Some(comment) = rest.strip_prefix('#') else { break };
            rest = comment.trim_start_matches(|c| !matches!(c, '\n' | '\r'));
        }
        let word = &rest[..rest.len() - rest.trim_start_matches(is_word_part).len()];
        let start = name.span.start as usize + text.len() - rest.len();
        (composed(word) == name.text).then(|| Span::new(name.span.file, start, start + word.len()))
    }

    fn unquoted(&self, cell: Span) -> Span {
        let text = self.program.sources.text(cell);
        let quotes = u32::from(text.len() > 1 && text.starts_with('"') && text.ends_with('"'));
        Span { start: cell.start + quotes, end: cell.end - quotes, ..cell }
    }
}
