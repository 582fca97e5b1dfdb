//! Writes a drawing in Graphviz's DOT language.

use super::drawing::{Colour, Drawing, Flow, Link, Node, Shape};

impl Drawing {
    pub fn dot(&self) -> String {
        let direction = if self.flow == Flow::Down { "TB" } else { "LR" };
        let title = quoted(std::slice::from_ref(&self.title));
        let mut lines = vec![
            format!("graph [label={title}, labelloc=t, rankdir={direction}, fontname=Helvetica]"),
            format!("node [style=filled, color=\"{}\", fontname=Helvetica]", Colour::INK.0),
            "edge [fontname=Helvetica, fontsize=11]".to_owned(),
        ];
        lines.extend(self.nodes.iter().enumerate().map(|(at, node)| node_line(at, node)));
        lines.extend(self.links.iter().map(link_line));
        format!("digraph {{\n  {}\n}}\n", lines.join("\n  "))
    }
}

fn node_line(at: usize, node: &Node) -> String {
    let shape = match node.shape {
        Shape::Round => "ellipse",
        Shape::Box => "box",
        Shape::Frame => "box, peripheries=2",
        Shape::Hexagon => "hexagon",
        Shape::Bar => "box, width=0.8, height=0.08",
    };
    format!("n{at} [label={}, shape={shape}, fillcolor=\"{}\"]", quoted(&node.lines), node.fill.0)
}

fn link_line(Link { from, to, lines, pen }: &Link) -> String {
    let mut attributes = format!("color=\"{}\", penwidth={:.1}", pen.colour.0, pen.width);
    if pen.is_dashed {
        attributes += ", style=dashed";
    }
    if !lines.is_empty() {
        attributes += &format!(", label={}", quoted(lines));
    }
    format!("n{from} -> n{to} [{attributes}]")
}

/// Graphviz reads backslash escapes and HTML entities inside a label, so both are disarmed.
fn quoted(lines: &[String]) -> String {
    let escaped =
        |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escaped).collect::<Vec<_>>().join("\\n"))
}
