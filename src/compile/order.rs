//! Puts things after what they depend on.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

pub(super) struct Order {
    /// Every node, in its given order except where a dependency has to come first.
    pub nodes: Vec<usize>,
    /// Each set of nodes that depend on each other, in ascending order.
    pub cycles: Vec<Vec<usize>>,
}

/// An edge runs from a node to one that it depends on.
pub(super) fn dependencies_first(count: usize, edges: &[(usize, usize)]) -> Order {
    let graph = graph_of(count, edges);
    let mut nodes = Vec::with_capacity(count);
    let mut search = DfsPostOrder::empty(&graph);
    for root in graph.node_indices() {
        search.move_to(root);
        while let Some(node) = search.next(&graph) {
            nodes.push(node.index());
        }
    }
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
    let cycles = components.filter(|set| set.len() > 1 || graph.contains_edge(set[0], set[0]));
    Order { nodes, cycles: cycles.map(ascending).collect() }
}

/// Every node, in sets that depend on each other. A set comes after those that it depends on.
pub(super) fn components(count: usize, edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    petgraph::algo::kosaraju_scc(&graph_of(count, edges)).into_iter().map(ascending).collect()
}

fn graph_of(count: usize, edges: &[(usize, usize)]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::with_capacity(count, edges.len());
    for _ in 0..count {
        graph.add_node(());
    }
    for &(from, to) in edges {
        graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
    }
    graph
}

fn ascending(set: Vec<NodeIndex>) -> Vec<usize> {
    let mut set: Vec<usize> = set.into_iter().map(NodeIndex::index).collect();
    set.sort_unstable();
    set
}
