//! The player, as one HTML file.

use super::Scene;
use super::score::Score;
use crate::base::markup::html_page;

const STYLE: &str = include_str!("player/player.css");
const BODY: &str = include_str!("player/player.html");

/// The modules that draw a scene, which a live game's page has too. Each comes after those that it
/// imports. They are joined into one scope, so no two may declare the same name.
const DRAWING: &[&str] = &[
    include_str!("player/scene.js"),
    include_str!("player/dom.js"),
    include_str!("player/geometry.js"),
    include_str!("player/pose.js"),
    include_str!("player/stage.js"),
    include_str!("player/playback.js"),
    include_str!("player/camera.js"),
    include_str!("player/figures.js"),
    include_str!("player/scenery.js"),
    include_str!("player/overlays.js"),
    include_str!("player/trails.js"),
    include_str!("player/view.js"),
    include_str!("player/gestures.js"),
    include_str!("player/plot.js"),
];

const PLAYER: &[&str] = &[
    include_str!("player/density.js"),
    include_str!("player/heat.js"),
    include_str!("player/layers.js"),
    include_str!("player/timeline.js"),
    include_str!("player/inspector.js"),
    include_str!("player/controls.js"),
    include_str!("player/main.js"),
];

/// The page can fetch nothing at all.
const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

pub(crate) fn page(scene: &Scene) -> serde_json::Result<String> {
    let (scene_json, score_json) = (inert_json(scene)?, inert_json(&Score::of(scene))?);
    let body = format!(
        r#"{BODY}<script type="application/json" id="scene">{scene_json}</script>
<script type="application/json" id="score">{score_json}</script>
"#
    );
    Ok(Page { title: &scene.title, policy: POLICY, style: "", body: &body, modules: PLAYER }.html())
}

/// What a page has besides the player's style and its drawing modules.
pub(crate) struct Page<'a> {
    pub title: &'a str,
    pub policy: &'a str,
    pub style: &'a str,
    pub body: &'a str,
    pub modules: &'a [&'a str],
}

impl Page<'_> {
    pub fn html(&self) -> String {
        let script = joined_modules(DRAWING.iter().chain(self.modules));
        let body = format!("{}<script type=\"module\">\n{script}</script>\n", self.body);
        html_page(self.title, self.policy, &[STYLE, self.style].concat(), &body)
    }
}

/// With no `<` in it, nothing that an author wrote can end the script element or open a comment.
fn inert_json(data: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(data)?.replace('<', "\\u003c"))
}

/// The modules, without their imports and without the word `export`.
pub(crate) fn joined_modules<'a>(modules: impl Iterator<Item = &'a &'a str>) -> String {
    let mut script = String::new();
    let mut is_in_import = false;
    for line in modules.flat_map(|module| module.lines()) {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.ends_with(';');
        } else {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script
}
