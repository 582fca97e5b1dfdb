//! Writes a drawing as SVG. Each node is a group whose id is its name in DOT.

use super::drawing::{Colour, Drawing, Link, Node, Shape};
use super::layout::{HEXAGON_TIP, LINE_HEIGHT, Layout, Pair, Route, midway, node_size, text_size};
use crate::base::markup::escape_markup;

const MARGIN: f64 = 16.0;
const TITLE_HEIGHT: f64 = 32.0;

impl Drawing {
    pub fn svg(&self) -> String {
        let layout = self.layout();
        let ([left, top], [right, bottom]) = self.bounds(&layout);
        let title_width = text_size(std::slice::from_ref(&self.title))[0];
        let width = ((right - left).max(title_width) + 2.0 * MARGIN).ceil();
        let height = (bottom - top + TITLE_HEIGHT + 2.0 * MARGIN).ceil();
        let (shift_x, shift_y) = (MARGIN - left, MARGIN + TITLE_HEIGHT - top);
        let (title, ink) = (escape_markup(&self.title), Colour::INK.0);
        let mut parts = vec![
            format!(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
                 viewBox=\"0 0 {width} {height}\" font-size=\"12\" fill=\"{ink}\" \
                 font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\">"
            ),
            format!("<title>{title}</title>"),
            format!("<rect width=\"100%\" height=\"100%\" fill=\"{}\"/>", Colour::WHITE.0),
            format!(
                "<text x=\"{MARGIN}\" y=\"{}\" font-weight=\"bold\">{title}</text>",
                MARGIN + 10.0
            ),
            format!(
                "<g transform=\"translate({shift_x:.1} {shift_y:.1})\" text-anchor=\"middle\">"
            ),
        ];
        let links = || self.links.iter().zip(&layout.routes);
        parts.extend(links().map(|(link, route)| arrow(link, route)));
        // Words come after every line, so that none is struck through.
        let labelled = links().filter(|(link, _)| !link.lines.is_empty());
        parts.extend(labelled.map(|(link, route)| label(link, route.label)));
        let nodes = self.nodes.iter().zip(&layout.centres).enumerate();
        parts.extend(nodes.map(|(at, (node, &centre))| {
            format!("<g id=\"n{at}\">{}{}</g>", outline(node, centre), text(&node.lines, centre))
        }));
        parts.push("</g>\n</svg>\n".to_owned());
        parts.join("\n")
    }

    /// The top left and bottom right corners of all that is drawn.
    fn bounds(&self, layout: &Layout) -> (Pair, Pair) {
        let mut boxes: Vec<(Pair, Pair)> =
            layout.centres.iter().copied().zip(self.nodes.iter().map(node_size)).collect();
        for (link, route) in self.links.iter().zip(&layout.routes) {
            boxes.push((route.label, text_size(&link.lines)));
            boxes.extend(route.points.iter().map(|&point| (point, [0.0; 2])));
        }
        let corner = |side: f64, outermost: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| {
                let edges = boxes.iter().map(|(centre, size)| centre[axis] + side * size[axis]);
                edges.reduce(outermost).unwrap_or(0.0)
            })
        };
        (corner(-0.5, f64::min), corner(0.5, f64::max))
    }
}

fn outline(node: &Node, centre: Pair) -> String {
    let paint = format!("fill=\"{}\" stroke=\"{}\"", node.fill.0, Colour::INK.0);
    let size @ [width, height] = node_size(node);
    match node.shape {
        Shape::Round => rectangle(centre, size, 14.0, &paint),
        Shape::Box | Shape::Bar => rectangle(centre, size, 2.0, &paint),
        Shape::Frame => {
            let inner = rectangle(centre, [width - 6.0, height - 6.0], 2.0, &paint);
            rectangle(centre, size, 4.0, &paint) + &inner
        }
        Shape::Hexagon => {
            let (tip, side, rise) = (width / 2.0, width / 2.0 - HEXAGON_TIP, height / 2.0);
            let corners = [
                [-tip, 0.0],
                [-side, -rise],
                [side, -rise],
                [tip, 0.0],
                [side, rise],
                [-side, rise],
            ];
            polygon(&corners.map(|[x, y]| [centre[0] + x, centre[1] + y]), &paint)
        }
    }
}

/// A line with its corners rounded, and a head.
fn arrow(link: &Link, route: &Route) -> String {
    let [first, .., tip] = route.points[..] else { return String::new() };
    let before = route.points[route.points.len() - 2];
    let offset = [tip[0] - before[0], tip[1] - before[1]];
    let length = libm::hypot(offset[0], offset[1]).max(f64::EPSILON);
    let size = 6.0 + 1.5 * link.pen.width;
    let [dx, dy] = offset.map(|part| part / length * size);
    let base = [tip[0] - dx, tip[1] - dy];
    let mut path = format!("M{}", point(first));
    for (at, bend) in route.points.windows(3).enumerate() {
        let is_last = at + 3 == route.points.len();
        let (entry, exit) = (midway(bend[0], bend[1]), midway(bend[1], bend[2]));
        let exit = if is_last { base } else { exit };
        path += &format!(" L{} Q{} {}", point(entry), point(bend[1]), point(exit));
    }
    let (colour, width) = (link.pen.colour.0, link.pen.width);
    let dashes = if link.pen.is_dashed { " stroke-dasharray=\"6 4\"" } else { "" };
    let barbs = [0.4, -0.4].map(|side| [base[0] - side * dy, base[1] + side * dx]);
    format!(
        "<path d=\"{path} L{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width:.1}\"{dashes}/>{}",
        point(base),
        polygon(&[tip, barbs[0], barbs[1]], &format!("fill=\"{colour}\""))
    )
}

fn label(link: &Link, centre: Pair) -> String {
    let [width, height] = text_size(&link.lines);
    let paint = format!("fill=\"{}\" fill-opacity=\"0.9\"", Colour::WHITE.0);
    let ground = rectangle(centre, [width + 4.0, height], 3.0, &paint);
    format!("<g fill=\"{}\">{ground}{}</g>", link.pen.colour.0, text(&link.lines, centre))
}

fn text(lines: &[String], [x, y]: Pair) -> String {
    const BASELINE: f64 = 11.5;
    let top = y - text_size(lines)[1] / 2.0;
    let line = |(at, line): (usize, &String)| {
        let y = top + at as f64 * LINE_HEIGHT + BASELINE;
        format!("<text x=\"{x:.1}\" y=\"{y:.1}\">{}</text>", escape_markup(line))
    };
    lines.iter().enumerate().map(line).collect()
}

fn rectangle([x, y]: Pair, [width, height]: Pair, radius: f64, paint: &str) -> String {
    let (left, top) = (x - width / 2.0, y - height / 2.0);
    format!(
        "<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" \
         rx=\"{radius}\" {paint}/>"
    )
}

fn polygon(corners: &[Pair], paint: &str) -> String {
    let points: Vec<String> = corners.iter().copied().map(point).collect();
    format!("<polygon points=\"{}\" {paint}/>", points.join(" "))
}

fn point([x, y]: Pair) -> String {
    format!("{x:.1},{y:.1}")
}
