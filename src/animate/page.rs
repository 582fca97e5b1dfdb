//! The player, as one HTML file.

use super::score::Score;
use super::{Scene, escape_markup};

const STYLE: &str = include_str!("player/player.css");
const BODY: &str = include_str!("player/player.html");

/// Each module comes after those that it imports. They are joined into one scope, so no two may
/// declare the same name.
const MODULES: [&str; 16] = [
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
    include_str!("player/view.js"),
    include_str!("player/timeline.js"),
    include_str!("player/plot.js"),
    include_str!("player/inspector.js"),
    include_str!("player/controls.js"),
    include_str!("player/main.js"),
];

/// The page can fetch nothing at all.
const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

pub(crate) fn page(scene: &Scene) -> serde_json::Result<String> {
    let title = escape_markup(&scene.title);
    let score = inert_json(&Score::of(scene))?;
    let scene = inert_json(scene)?;
    let script = script();
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
{BODY}<script type="application/json" id="scene">{scene}</script>
<script type="application/json" id="score">{score}</script>
<script type="module">
{script}</script>
</body>
</html>
"#
    ))
}

/// With no `<` in it, nothing that an author wrote can end the script element or open a comment.
fn inert_json(data: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(data)?.replace('<', "\\u003c"))
}

/// The modules, without their imports and without the word `export`.
fn script() -> String {
    let mut script = String::new();
    let mut is_in_import = false;
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.ends_with(';');
        } else {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script
}
