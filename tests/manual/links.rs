//! Follows the manual's relative links.

use std::path::PathBuf;

use crate::page::Page;
use crate::{assert_none, files_in, has_extension, in_repository};

#[test]
fn links_lead_somewhere() {
    let mut faults = Vec::new();
    for page in Page::all() {
        for (target, anchor) in links_of(&page) {
            if !target.exists() || !(anchor.is_empty() || has_anchor(target.clone(), anchor)) {
                faults.push(format!("{}: {}#{anchor}", page.path.display(), target.display()));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn the_index_has_every_page_and_every_example() {
    let index = Page::read(in_repository("docs/README.md"));
    let mut listed: Vec<PathBuf> =
        links_of(&index).filter_map(|(target, _)| target.canonicalize().ok()).collect();
    listed.push(index.path.canonicalize().unwrap());
    let mut unlisted =
        [files_in(&in_repository("docs")), files_in(&in_repository("examples"))].concat();
    unlisted.retain(|path| has_extension(path, "md") || has_extension(path, "evt"));
    unlisted.retain(|path| !listed.contains(&path.canonicalize().unwrap()));
    assert!(unlisted.is_empty(), "docs/README.md has no link to {unlisted:?}");
}

/// The file and the anchor of each.
fn links_of(page: &Page) -> impl Iterator<Item = (PathBuf, &str)> {
    let openings = page.prose.iter().flat_map(|line| line.split("](").skip(1));
    let links = openings.filter_map(|rest| Some(rest.split_once(')')?.0));
    links.filter(|link| !link.contains("://")).map(|link| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        (if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) }, anchor)
    })
}

/// An anchor is made from a heading as GitHub makes it.
fn has_anchor(path: PathBuf, anchor: &str) -> bool {
    Page::read(path).prose.iter().filter(|line| line.starts_with('#')).any(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "") == anchor
    })
}
