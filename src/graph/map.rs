//! Draws a fuzzy cognitive map. Its concepts are the nodes, in their own order.

use super::drawing::{Colour, Drawing, Flow, Pen, Shape};
use crate::analysis::fold;
use crate::ir::{Activation, CognitiveMap, ConceptKind, Program, Update, write_number};

pub(super) fn draw(program: &Program, map: &CognitiveMap) -> Drawing {
    let mut drawing = Drawing::new(&title(program, map), Flow::Across);
    for concept in &map.concepts {
        let (shape, fill) = match concept.kind {
            ConceptKind::Input => (Shape::Box, Colour::GREY),
            ConceptKind::Inner => (Shape::Round, Colour::BLUE),
            ConceptKind::Decision => (Shape::Hexagon, Colour::YELLOW),
        };
        let initial =
            concept.initial.iter().map(|it| format!("= {}", program.sources.quote(it.span)));
        let text: Vec<String> = [concept.name.clone()].into_iter().chain(initial).collect();
        drawing.node(shape, fill, &text);
    }
    for edge in &map.edges {
        let (pen, text) = match fold(&edge.weight).filter(|weight| weight.is_finite()) {
            Some(weight) => {
                let pen = if weight < 0.0 { Pen::AGAINST } else { Pen::PLAIN };
                let rounded = (weight * 1e6).round() / 1e6;
                (Pen { width: 0.8 + 2.2 * weight.abs(), ..pen }, write_number(rounded))
            }
            None => (Pen::FAINT, program.sources.quote(edge.weight.span)),
        };
        drawing.link(edge.from, edge.to, pen, &[text]);
    }
    drawing
}

fn title(program: &Program, map: &CognitiveMap) -> String {
    let activation = match &map.activation {
        Activation::Identity => String::new(),
        Activation::Sigmoid(slope) => format!(", sigmoid({})", program.sources.quote(slope.span)),
        Activation::Tanh => ", tanh".to_owned(),
        Activation::Bivalent => ", bivalent".to_owned(),
        Activation::Trivalent => ", trivalent".to_owned(),
    };
    let update = match map.update {
        Update::Kosko => "",
        Update::Modified => ", update modified",
        Update::Rescaled => ", update rescaled",
    };
    format!("fcm {}{activation}{update}", map.name)
}
