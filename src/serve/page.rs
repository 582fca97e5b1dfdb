//! The live page. It is the same for every seat of every game, so it holds nothing to give away.

use crate::animate::Page;

/// Each comes after those that it imports.
const MODULES: &[&str] = &[
    include_str!("page/connection.js"),
    include_str!("page/mirror.js"),
    include_str!("page/panels.js"),
    include_str!("page/desk.js"),
    include_str!("page/main.js"),
];

/// The page can reach nothing but its own socket.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
                      img-src data:; connect-src 'self'; form-action 'none'";

pub(super) fn html() -> String {
    let (style, body) = (include_str!("page/live.css"), include_str!("page/live.html"));
    Page { title: "evt", policy: POLICY, style, body, modules: MODULES }.html()
}
