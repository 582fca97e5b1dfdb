//! Shows a finished run: as a page that plays it, a timing diagram, or a glTF scene.
//!
//! All three are drawn from a [`Scene`], which is plain data and knows nothing of the executor.
//! Only `run` reads the world and the trace.

mod diagram;
mod figure;
mod gltf;
mod lanes;
pub(crate) mod live;
mod page;
mod plot;
mod run;
mod scene;
mod score;
#[cfg(test)]
mod tests;
mod trail;

pub(crate) use diagram::diagram;
pub(crate) use gltf::{TooLong, glb};
pub(crate) use page::{Page, page};
pub(crate) use plot::add_drawings;
pub(crate) use run::{Journal, add_misbeliefs, scene_of};
pub(crate) use scene::Scene;

/// Makes text safe between tags and inside quotes, in HTML and in XML.
pub(crate) fn escape_markup(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\n' | '\t' => escaped.push(character),
            // XML has no way to write these.
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Three decimal places: a millimetre, or a thousandth of a degree. It keeps the outputs short.
fn rounded(value: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (value * 1_000.0).round() / 1_000.0 + 0.0
}
