//! Gives a drawing's nodes and links their places.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use petgraph::graph::DiGraph;
use petgraph::visit::DfsPostOrder;
use unicode_width::UnicodeWidthStr;

use super::drawing::{Drawing, Flow, Node, Shape};

/// Text is set in a monospaced font, so that its size is known with no font at hand.
pub(super) const LETTER_WIDTH: f64 = 7.3;
pub(super) const LINE_HEIGHT: f64 = 15.0;
pub(super) const HEXAGON_TIP: f64 = 12.0;
const GAP: f64 = 36.0;
/// The time that dagre takes grows faster than the square of a graph's size.
const MAX_NODES_AND_LINKS: usize = 700;
const MAX_BENDS: usize = 4_000;

/// Across, then down.
pub(super) type Pair = [f64; 2];

pub(super) struct Layout {
    pub centres: Vec<Pair>,
    pub routes: Vec<Route>,
}

pub(super) struct Route {
    pub points: Vec<Pair>,
    /// The centre of its words.
    pub label: Pair,
}

impl Drawing {
    /// Whether it is too large for crossings to be sorted out, and is only set in layers.
    pub fn is_crowded(&self) -> bool {
        let layers = self.layers();
        // An edge bends at each layer that it crosses, and once between layers for its label.
        let bends = self.links.iter().map(|it| 2 * layers[it.from].abs_diff(layers[it.to]).max(1));
        self.nodes.len() + self.links.len() > MAX_NODES_AND_LINKS
            || bends.sum::<usize>() > MAX_BENDS
    }

    pub(super) fn layout(&self) -> Layout {
        let is_plain = self.links.is_empty() || self.is_crowded();
        if is_plain { None } else { self.untangled() }.unwrap_or_else(|| self.in_plain_layers())
    }

    fn untangled(&self) -> Option<Layout> {
        let options = GraphOptions { directed: true, multigraph: true, compound: false };
        let mut graph = Graph::with_options(options);
        let key = |at: usize| format!("k{at}");
        for (at, node) in self.nodes.iter().enumerate() {
            let [width, height] = node_size(node);
            graph.set_node(key(at), Some(NodeLabel { width, height, ..NodeLabel::default() }));
        }
        for (at, link) in self.links.iter().enumerate() {
            let [width, height] = text_size(&link.lines);
            let labelpos = LabelPos::Center;
            let label = EdgeLabel { width, height, labelpos, ..EdgeLabel::default() };
            graph.set_edge(key(link.from), key(link.to), Some(label), Some(&key(at)));
        }
        let rankdir = if self.flow == Flow::Down { RankDir::TB } else { RankDir::LR };
        let ranksep = if self.flow == Flow::Down { 1.2 * GAP } else { 2.0 * GAP };
        let options = LayoutOptions {
            rankdir,
            ranksep,
            nodesep: 24.0,
            edgesep: 28.0,
            tie_keep_first: true,
            ..LayoutOptions::default()
        };
        dagre::layout(&mut graph, Some(options));
        let centre = |at| graph.node(&key(at)).and_then(|node| Some([node.x?, node.y?]));
        let centres: Vec<Pair> = (0..self.nodes.len()).map(centre).collect::<Option<_>>()?;
        let mut routes = Vec::new();
        for (at, link) in self.links.iter().enumerate() {
            let edge = graph.edge(&key(link.from), &key(link.to), Some(&key(at)))?;
            let points: Vec<Pair> = edge.points.iter().map(|point| [point.x, point.y]).collect();
            let middle = *points.get(points.len() / 2)?;
            let label = edge.x.zip(edge.y).map_or(middle, Pair::from);
            routes.push(Route { points, label });
        }
        Some(Layout { centres, routes })
    }

    /// Each node in its layer, in written order, joined by straight lines. It takes linear time.
    fn in_plain_layers(&self) -> Layout {
        let (along, aside) = if self.flow == Flow::Down { (1, 0) } else { (0, 1) };
        let sizes: Vec<Pair> = self.nodes.iter().map(node_size).collect();
        let labels = self.links.iter().map(|link| text_size(&link.lines));
        let depth = sizes.iter().map(|size| size[along]).fold(0.0, f64::max)
            + labels.map(|size| size[along]).fold(0.0, f64::max);
        let mut filled = vec![0.0; self.nodes.len()];
        let mut centres = vec![[0.0; 2]; self.nodes.len()];
        for (at, layer) in self.layers().into_iter().enumerate() {
            centres[at][along] = layer as f64 * (depth + 2.0 * GAP);
            centres[at][aside] = filled[layer] + sizes[at][aside] / 2.0;
            filled[layer] += sizes[at][aside] + GAP;
        }
        let route = |from: usize, to: usize| {
            let mut label = midway(centres[from], centres[to]);
            if from == to {
                label[aside] += sizes[from][aside] / 2.0 + GAP;
            }
            let [first, last] = [from, to].map(|at| border_towards(centres[at], sizes[at], label));
            Route { points: vec![first, label, last], label }
        };
        let routes = self.links.iter().map(|link| route(link.from, link.to)).collect();
        Layout { centres, routes }
    }

    /// Each node's layer: its longest path from a source, with the links that close loops reversed.
    fn layers(&self) -> Vec<usize> {
        let mut graph = DiGraph::<(), (), usize>::default();
        self.nodes.iter().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(self.links.iter().map(|link| (link.from, link.to)));
        let mut order = Vec::new();
        let mut search = DfsPostOrder::empty(&graph);
        for root in graph.node_indices() {
            search.move_to(root);
            order.extend(std::iter::from_fn(|| search.next(&graph)));
        }
        let mut layers: Vec<Option<usize>> = vec![None; self.nodes.len()];
        for node in order.into_iter().rev() {
            let above = graph.neighbors_undirected(node).filter_map(|other| layers[other.index()]);
            layers[node.index()] = Some(above.max().map_or(0, |layer| layer + 1));
        }
        layers.into_iter().map(Option::unwrap_or_default).collect()
    }
}

pub(super) fn text_size(lines: &[String]) -> Pair {
    let widest = lines.iter().map(|line| line.width()).max().unwrap_or(0);
    [widest as f64 * LETTER_WIDTH, lines.len() as f64 * LINE_HEIGHT]
}

pub(super) fn node_size(node: &Node) -> Pair {
    let [width, height] = text_size(&node.lines);
    match node.shape {
        Shape::Bar => [64.0, 6.0],
        Shape::Box => [width + 20.0, height + 14.0],
        Shape::Frame => [width + 26.0, height + 20.0],
        Shape::Round => [width + 28.0, height + 14.0],
        Shape::Hexagon => [width + 12.0 + 2.0 * HEXAGON_TIP, height + 16.0],
    }
}

pub(super) fn midway(one: Pair, other: Pair) -> Pair {
    [(one[0] + other[0]) / 2.0, (one[1] + other[1]) / 2.0]
}

/// Where a line from the centre of a box to a point leaves the box.
fn border_towards(centre: Pair, size: Pair, point: Pair) -> Pair {
    let offset = [point[0] - centre[0], point[1] - centre[1]];
    let overshoot = (offset[0].abs() / size[0]).max(offset[1].abs() / size[1]) * 2.0;
    [0, 1].map(|axis| centre[axis] + offset[axis] / overshoot.max(1.0))
}
