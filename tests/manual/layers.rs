//! Holds the imports of src/ to the order of the modules in docs/architecture.md, which rules out a cycle.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::{assert_none, files_in, has_extension, in_repository, read};

#[test]
fn each_module_uses_only_those_above_it() {
    let page = read("docs/architecture.md");
    let list = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let order: Vec<&str> =
        list.split("**`").skip(1).filter_map(|rest| rest.split('`').next()).collect();
    let (mut faults, mut seen) = (Vec::new(), BTreeSet::new());
    for path in files_in(&in_repository("src")).iter().filter(|path| has_extension(path, "rs")) {
        let file = path.strip_prefix(in_repository("src")).unwrap();
        let module = Path::new(file.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let rank = order.iter().position(|name| *name == module);
        let rank = rank.unwrap_or_else(|| panic!("docs/architecture.md does not list `{module}`"));
        seen.insert(rank);
        // A unit test may compile and run a scenario to try a module with.
        if file.with_extension("").iter().any(|part| part == "tests") {
            continue;
        }
        let source = fs::read_to_string(path).unwrap();
        let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
        for used in modules_used(source.split("mod tests {").next().unwrap(), depth) {
            if !order[..=rank].contains(&used.as_str()) {
                faults.push(format!(
                    "{} uses `{used}`, which is not above `{module}`",
                    file.display()
                ));
            }
        }
    }
    assert_none(&faults);
    assert_eq!(seen.len(), order.len(), "docs/architecture.md lists a module that src/ lacks");
}

#[test]
fn every_way_to_name_a_module_is_read() {
    let source = "use crate::{a::{x, y}, b};\nuse super::super::c::Z;\nuse super::near;\n\
                  // crate::not_this\nfn f() { crate::d::g(); crate::Run::h() }";
    assert_eq!(Vec::from_iter(modules_used(source, 2)), ["a", "api", "b", "c", "d"]);
}

/// The first step of each path from the crate's root, in a file that is so many modules below that.
fn modules_used(source: &str, depth: usize) -> BTreeSet<String> {
    let code: String = source.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let code = code.replace(&"super::".repeat(depth), "crate::");
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => items_of(list),
        None => vec![rest],
    });
    let names = paths
        .filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next());
    // The types at the root are those of the API.
    let modules = names.map(|name| if name.starts_with(char::is_uppercase) { "api" } else { name });
    modules.filter(|name| !name.is_empty()).map(str::to_owned).collect()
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
