//! Holds src/ to the layers that docs/architecture.md lists, which rules out a cycle between them.
//!
//! A call of a method needs no import. So a type may have methods only in its own layer, and then whoever can
//! name the type, or is handed one from below, calls nothing above.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::{assert_none, files_in, has_extension, in_repository, read};

/// Outside the compiler, the most files that the methods of one type may be spread over.
const MOST_FILES: usize = 15;

/// A file of src/, less its comments and its unit tests.
struct Source {
    /// The steps of its module's path, after `crate`.
    module: Vec<String>,
    code: String,
}

#[test]
fn each_module_uses_only_those_above_it() {
    let section = section("Modules");
    let names = section.split("**`").skip(1).filter_map(|rest| rest.split('`').next());
    assert_none(&misplaced_uses(&sources(), &[], &Vec::from_iter(names), Some("api")));
}

#[test]
fn each_layer_of_the_engine_uses_only_those_above_it() {
    let section = section("The engine's layers");
    assert_none(&misplaced_uses(&sources(), &["engine"], &first_column(&section), Some("run")));
}

#[test]
fn each_system_uses_only_those_above_it() {
    let section = section("The systems");
    assert_none(&misplaced_uses(&sources(), &["engine", "systems"], &first_column(&section), None));
}

#[test]
fn a_type_has_methods_only_in_its_own_layer() {
    assert_none(&misplaced_methods(&sources()));
}

#[test]
fn no_type_is_spread_over_many_files() {
    let sources = sources();
    let mut counts = BTreeMap::<_, usize>::new();
    for source in sources.iter().filter(|source| source.module[0] != "compile") {
        for name in source.types_with_methods() {
            *counts.entry((source.layer(), name)).or_default() += 1;
        }
    }
    counts.retain(|_, count| *count > MOST_FILES);
    assert!(counts.is_empty(), "{counts:?}");
}

#[test]
fn only_a_save_writes_the_tables_of_the_core_from_outside() {
    let sources = sources();
    let writers = sources.iter().filter(|source| source.code.contains(".restoring()"));
    let modules = BTreeSet::from_iter(writers.map(|source| source.module[0].as_str()));
    assert_eq!(Vec::from_iter(modules), ["save"]);
}

#[test]
fn every_way_to_name_a_module_is_read() {
    let code = "use crate::{a::{x, y}, b};\nuse super::super::c::Z;\nuse super::near;\n\
                // crate::not_this\nfn f() { crate::d::g(); crate::Run::h() }";
    let source = Source::new("e/f.rs", code);
    assert_eq!(Vec::from_iter(source.names_used(&[])), ["Run", "a", "b", "c", "d", "e"]);
    assert_eq!(Vec::from_iter(source.names_used(&["e"])), ["near"]);
}

#[test]
fn a_use_or_a_method_that_reaches_up_is_caught() {
    let sources = [
        Source::new("engine/kernel/mod.rs", "use super::core::Core;\npub struct Kernel;"),
        Source::new("engine/core/mod.rs", "impl<'a> Kernel<'a> {\n    fn settle() {}\n}"),
    ];
    assert_eq!(misplaced_uses(&sources, &["engine"], &["kernel", "core"], None).len(), 1);
    assert_eq!(misplaced_uses(&sources, &["engine"], &["core", "kernel"], None).len(), 0);
    assert_eq!(misplaced_methods(&sources).len(), 1);
}

/// Checks the modules directly inside `parent`. `root_layer` is the one whose types the parent exports.
fn misplaced_uses(
    sources: &[Source],
    parent: &[&str],
    order: &[&str],
    root_layer: Option<&str>,
) -> Vec<String> {
    let (mut faults, mut unseen) = (Vec::new(), BTreeSet::from_iter(order.iter().copied()));
    for source in sources.iter().filter(|source| source.is_inside(parent)) {
        let own = source.module[parent.len()].as_str();
        unseen.remove(own);
        let Some(rank) = order.iter().position(|name| *name == own) else {
            faults.push(format!("docs/architecture.md does not list `{own}`"));
            continue;
        };
        for name in source.names_used(parent) {
            let used = if name.starts_with(char::is_uppercase) { root_layer } else { Some(&*name) };
            if let Some(used) = used.filter(|used| !order[..=rank].contains(used)) {
                let path = source.module.join("::");
                faults.push(format!("{path} uses `{used}`, which is not above `{own}`"));
            }
        }
    }
    faults.extend(
        unseen.iter().map(|name| format!("docs/architecture.md lists `{name}`, which src/ lacks")),
    );
    faults
}

fn misplaced_methods(sources: &[Source]) -> Vec<String> {
    let declared = sources.iter().flat_map(|it| it.declared_types().map(|name| (it.layer(), name)));
    let declared = BTreeSet::from_iter(declared);
    let mut faults = Vec::new();
    for source in sources {
        for name in source.types_with_methods() {
            if !declared.contains(&(source.layer(), name)) {
                let path = source.module.join("::");
                faults.push(format!("{path} adds methods to `{name}`, which is of another layer"));
            }
        }
    }
    faults
}

impl Source {
    fn new(path: &str, text: &str) -> Source {
        let steps = path.trim_end_matches(".rs").split(['/', '\\']).filter(|step| *step != "mod");
        let lines = text.split("mod tests {").next().unwrap().lines();
        let lines = lines.filter(|line| !line.trim().starts_with("//"));
        Source {
            module: steps.map(str::to_owned).collect(),
            code: Vec::from_iter(lines).join("\n"),
        }
    }

    fn is_inside(&self, parent: &[&str]) -> bool {
        self.module.len() > parent.len() && self.module[..parent.len()] == *parent
    }

    /// Its top-level module, its layer of the engine, or its system.
    fn layer(&self) -> &[String] {
        let depth = usize::from(self.is_inside(&["engine"]))
            + usize::from(self.is_inside(&["engine", "systems"]));
        &self.module[..=depth]
    }

    /// The step after `parent` of each path that goes through it.
    fn names_used(&self, parent: &[&str]) -> BTreeSet<String> {
        let mut code = self.code.clone();
        for kept in 0..self.module.len() {
            let above: String =
                self.module[..kept].iter().map(|step| format!("{step}::")).collect();
            code = code
                .replace(&"super::".repeat(self.module.len() - kept), &format!("crate::{above}"));
        }
        let prefix: String =
            ["crate"].iter().chain(parent).map(|step| format!("{step}::")).collect();
        let paths = code.split(&prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => items_of(list),
            None => vec![rest],
        });
        paths
            .map(first_word)
            .filter(|name| !["", "self"].contains(name))
            .map(str::to_owned)
            .collect()
    }

    fn declared_types(&self) -> impl Iterator<Item = &str> {
        // The ids are declared by a macro, one to a line.
        let marks: &[&str] =
            if self.module == ["ir", "ids"] { &["\n"] } else { &["struct ", "enum ", "type "] };
        marks.iter().flat_map(|mark| self.code.split(mark).skip(1).map(first_word))
    }

    /// The types of its `impl` blocks that are of no trait, and have a function in them.
    fn types_with_methods(&self) -> BTreeSet<&str> {
        let blocks = self.code.split("\n}").flat_map(|item| {
            let start =
                item.find("\nimpl").map(|at| at + 1).or(item.starts_with("impl").then_some(0));
            item[start?..].split_once('{')
        });
        let blocks = blocks.filter(|(head, body)| !head.contains(" for ") && body.contains("fn "));
        blocks
            .map(|(head, _)| {
                first_word(after_generics(&head["impl".len()..]).rsplit("::").next().unwrap())
            })
            .collect()
    }
}

/// A unit test may compile and run a scenario to try a module with, so those files are left out.
fn sources() -> Vec<Source> {
    let root = in_repository("src");
    let files = files_in(&root).into_iter().filter(|path| has_extension(path, "rs"));
    let read = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        Source::new(name, &fs::read_to_string(&path).unwrap())
    };
    let is_wanted = |source: &Source| {
        !["lib", "main"].contains(&source.module[0].as_str())
            && !source.module.iter().any(|step| step.ends_with("tests"))
    };
    files.map(read).filter(is_wanted).collect()
}

fn section(title: &str) -> String {
    let page = read("docs/architecture.md");
    page.split("\n## ").find(|section| section.starts_with(title)).unwrap().to_owned()
}

/// The name in the first cell of each row of a section's first table.
fn first_column(section: &str) -> Vec<&str> {
    let table = section
        .lines()
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    table.filter_map(|row| row.strip_prefix("| `")).map(first_word).collect()
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

fn after_generics(head: &str) -> &str {
    let mut depth = 0;
    head.trim_start_matches(|mark| {
        let was_inside = depth > 0;
        depth += i32::from(mark == '<') - i32::from(mark == '>');
        was_inside || depth > 0
    })
}

/// What follows the opening brace of a list, and each of its own commas.
fn items_of(list: &str) -> Vec<&str> {
    let (mut items, mut depth) = (vec![list], 0);
    for (at, mark) in list.char_indices() {
        match mark {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 => items.push(&list[at + 1..]),
            _ => {}
        }
    }
    items
}
