//! Sees that no match on the IR's expressions, instructions or functions has an arm that takes anything.
//!
//! With such an arm, a new kind would compile and do nothing. `src/ir/kinds.rs` has patterns for whole families.

use std::collections::BTreeSet;
use std::fs;

use syn::visit::{self, Visit};
use syn::{ExprMatch, Pat, UseTree};

use crate::{assert_none, files_in, has_extension, in_repository};

/// The enums, and the module of patterns for them.
const GUARDED: &[&str] = &[
    "ExprKind", "Op", "Command", "Function", "Pure", "Spatial", "Random", "Fold", "Question",
    "Form", "Special", "Input", "Reads", "kinds",
];

#[test]
fn no_match_on_an_expression_or_an_instruction_has_a_wildcard_arm() {
    let mut faults = Vec::new();
    for path in files_in(&in_repository("src")).iter().filter(|path| has_extension(path, "rs")) {
        let is_in_ir = path.starts_with(in_repository("src/ir"));
        for function in wildcards(&fs::read_to_string(path).unwrap(), is_in_ir) {
            faults.push(format!("{}: a match in `{function}` has a wildcard arm", path.display()));
        }
    }
    assert_none(&faults);
}

#[test]
fn every_form_of_wildcard_is_found() {
    let source = "
        use crate::ir::{Op, ExprKind as Kind, Pure::Negate};
        use crate::syntax::ast::ExprKind;
        fn plain() { match op { Op::End => 1, _ => 2 } }
        fn bound() { match kind { Kind::Now => 1, other => 2 } }
        fn nested() { match pair { (Some(Negate), 0) => 1, (_, n) => 2 } }
        fn by_path() { match op { crate::ir::Command::Let(..) => 1, _ => 2 } }
        fn guarded() { match op { _ if is_over => 0, Op::End => 1 } }
        fn written() { match node { ExprKind::Hole => 1, _ => 2 } }";
    assert_eq!(wildcards(source, false), ["plain", "bound", "nested", "by_path"]);
}

/// The function that each such match is in.
fn wildcards(source: &str, is_in_ir: bool) -> Vec<String> {
    let names = GUARDED.iter().filter(|_| is_in_ir).map(|it| it.to_string()).collect();
    let mut search = Search { names, ..Search::default() };
    search.visit_file(&syn::parse_file(source).unwrap());
    search.found
}

#[derive(Default)]
struct Search {
    /// What the file calls the guarded enums, and those of their variants that it imports.
    names: BTreeSet<String>,
    function: String,
    found: Vec<String>,
}

impl Search {
    fn is_guarded(&self, path: &[String]) -> bool {
        path.first().is_some_and(|first| self.names.contains(first))
            || path.windows(2).any(|pair| pair[0] == "ir" && GUARDED.contains(&pair[1].as_str()))
    }

    fn import(&mut self, tree: &UseTree, above: &[String]) {
        let with = |name: &syn::Ident| [above, &[name.to_string()]].concat();
        let (own, alias) = match tree {
            UseTree::Path(path) => return self.import(&path.tree, &with(&path.ident)),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.import(it, above));
            }
            UseTree::Glob(_) => return,
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(name) => (&name.ident, &name.rename),
        };
        if self.is_guarded(&with(own)) {
            self.names.insert(alias.to_string());
        }
    }
}

impl Visit<'_> for Search {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&item.tree, &[]);
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.function = signature.ident.to_string();
    }

    fn visit_expr_match(&mut self, expr: &ExprMatch) {
        let mut paths = Paths::default();
        expr.arms.iter().for_each(|arm| paths.visit_pat(&arm.pat));
        if paths.0.iter().any(|path| self.is_guarded(path))
            && expr.arms.iter().any(|arm| arm.guard.is_none() && takes_anything(&arm.pat))
        {
            self.found.push(self.function.clone());
        }
        visit::visit_expr_match(self, expr);
    }
}

/// The paths and the bare names in a pattern.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Visit<'_> for Paths {
    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
    }

    fn visit_ident(&mut self, name: &syn::Ident) {
        self.0.push(vec![name.to_string()]);
    }
}

fn takes_anything(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(name) => match &name.subpat {
            Some((_, inner)) => takes_anything(inner),
            None => !name.ident.to_string().starts_with(char::is_uppercase),
        },
        Pat::Tuple(tuple) => tuple.elems.iter().all(takes_anything),
        Pat::Or(cases) => cases.cases.iter().any(takes_anything),
        Pat::Reference(inner) => takes_anything(&inner.pat),
        Pat::TupleStruct(it) => it.path.is_ident("Some") && it.elems.iter().all(takes_anything),
        _ => false,
    }
}
