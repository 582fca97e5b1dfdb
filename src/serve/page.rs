//! The live pages. Each is the same for every game, so it holds nothing to give away.

use super::Pass;
use crate::animate::{Page, joined_modules};
use crate::base::markup::html_page;

/// Each comes after those that it imports.
const MODULES: &[&str] = &[
    include_str!("page/connection.js"),
    include_str!("page/mirror.js"),
    include_str!("page/lesson.js"),
    include_str!("page/panels.js"),
    include_str!("page/desk.js"),
    include_str!("page/main.js"),
];

/// The page can reach nothing but its own socket.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
                      img-src data:; connect-src 'self'; form-action 'none'";

/// What the pages of a class share.
const CLASS_MODULES: [&str; 2] =
    [include_str!("../animate/player/dom.js"), include_str!("page/connection.js")];

pub(super) struct Pages {
    game: String,
    teacher: String,
    entrance: String,
}

impl Pages {
    pub fn new() -> Pages {
        Pages {
            game: game_page(),
            teacher: class_page(include_str!("page/teacher.html"), include_str!("page/teacher.js")),
            entrance: class_page(
                include_str!("page/entrance.html"),
                include_str!("page/entrance.js"),
            ),
        }
    }

    pub fn of(&self, pass: &Pass) -> &str {
        match pass {
            Pass::Teacher => &self.teacher,
            Pass::Entrance => &self.entrance,
            Pass::Seat(_) | Pass::Learner(_) | Pass::Tutor(_) => &self.game,
        }
    }
}

fn class_page(body: &str, module: &str) -> String {
    let script = joined_modules(CLASS_MODULES.iter().chain([&module]));
    let body = format!("{body}<script type=\"module\">\n{script}</script>\n");
    html_page("evt", POLICY, include_str!("page/class.css"), &body)
}

fn game_page() -> String {
    let (style, body) = (include_str!("page/live.css"), include_str!("page/live.html"));
    Page { title: "evt", policy: POLICY, style, body, modules: MODULES }.html()
}
