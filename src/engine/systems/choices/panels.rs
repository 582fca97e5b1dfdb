//! What a player's panels say. It is all read in that player's beliefs, and changes nothing.

use crate::ir::{Panel, Type};
use crate::trace::printable;
use crate::world::{EntityId, Eval, Flow, Frame, Outcome, Show, Viewpoint};

const MAX_PANEL_LINES: usize = 200;

/// In the reader's language, apart from its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ShownPanel {
    pub name: String,
    pub heading: String,
    pub lines: Vec<String>,
}

impl ShownPanel {
    /// A heading and indented lines, for a terminal.
    pub fn text(&self, owner: Option<&str>) -> Vec<String> {
        let owner = owner.map_or(String::new(), |owner| format!("{owner}: "));
        let heading = printable(&format!("[{owner}{}]", self.heading), " ");
        let lines = self.lines.iter().map(|line| format!("  {}", printable(line, "\n  ")));
        std::iter::once(heading).chain(lines).collect()
    }
}

/// In written order, without those that have no line now.
pub(crate) fn of(show: Show, player: EntityId) -> Outcome<Vec<ShownPanel>> {
    let (program, entities) = (show.program, show.world.entities());
    let is_own = |panel: &&Panel| {
        entities.is_present(player) && program.is_a(entities[player].ty, panel.owner)
    };
    let mut shown = Vec::new();
    for panel in program.dialogue.panels.iter().filter(is_own) {
        let lines = lines_of(panel, show, player)?;
        if !lines.is_empty() {
            let heading = program.translation.heading(&panel.heading);
            shown.push(ShownPanel { name: panel.name.clone(), heading, lines });
        }
    }
    Ok(shown)
}

fn lines_of(panel: &Panel, show: Show, player: EntityId) -> Outcome<Vec<String>> {
    let (view, mut frame) =
        (Viewpoint::now(show, Some(player)), Frame::from_elem(player.into(), 1));
    let (mut eval, mut lines) = (Eval::confined_to(view, &mut frame), Vec::new());
    if !panel.filter.as_ref().map_or(Ok(true), |filter| eval.test(filter))? {
        return Ok(lines);
    }
    for (binder, text) in &panel.lines {
        eval.each_binding(binder, text.span, |eval| {
            if lines.len() == MAX_PANEL_LINES {
                return Ok(Flow::Stop);
            }
            let line = eval.value(text)?;
            lines.extend((!line.is_none()).then(|| view.translated(&line, Type::Text)));
            Ok(Flow::Next)
        })?;
    }
    Ok(lines)
}
