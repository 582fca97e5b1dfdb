//! A tree of boxes for things that never move. It is built all at once, when it is first needed.
//!
//! Each box is halved along its longer side, so a long, narrow floor is searched as quickly as a square one.

use std::sync::OnceLock;

use super::bounds::Bounds;
use super::segment::Segment;
use super::{Point, SLACK};

/// Things on the floor, by where they are. No answer may depend on the order in which it offers them.
#[derive(Clone, Debug)]
pub(super) struct Index<T> {
    items: Vec<T>,
    /// What is added after a search starts another batch. Each is over twice the size of the next.
    batches: Vec<Batch>,
}

#[derive(Clone, Debug)]
struct Batch {
    /// The number of its first item, and a box round each.
    first: usize,
    boxes: Vec<Bounds>,
    tree: OnceLock<Vec<Node>>,
}

/// Each comes just before those inside it.
#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    /// How many nodes are inside it. With none, it is the box of one item.
    inside: usize,
    item: usize,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self { items: Vec::new(), batches: Vec::new() }
    }
}

impl<T> Index<T> {
    pub fn add(&mut self, item: T, bounds: Bounds) {
        let mut batch =
            Batch { first: self.items.len(), boxes: vec![bounds], tree: OnceLock::new() };
        while let Some(mut last) = self
            .batches
            .pop_if(|last| last.tree.get().is_none() || last.boxes.len() <= 2 * batch.boxes.len())
        {
            last.boxes.append(&mut batch.boxes);
            batch = Batch { tree: OnceLock::new(), ..last };
        }
        self.batches.push(batch);
        self.items.push(item);
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Whether `test` holds of anything whose box may lie within `margin` of `line`.
    pub fn any(&self, line: Segment, margin: f64, mut test: impl FnMut(&T) -> bool) -> bool {
        let strip = Strip::new(line, margin + SLACK);
        self.batches.iter().any(|batch| {
            let (nodes, mut next) = (batch.tree.get_or_init(|| batch.plant()), 0);
            while let Some(node) = nodes.get(next) {
                let is_met = strip.meets(node.bounds);
                if is_met && node.inside == 0 && test(&self.items[node.item]) {
                    return true;
                }
                next += if is_met { 1 } else { 1 + node.inside };
            }
            false
        })
    }
}

impl Batch {
    fn plant(&self) -> Vec<Node> {
        let leaf = |(item, &bounds)| Node { bounds, inside: 0, item };
        let mut leaves: Vec<Node> = (self.first..).zip(&self.boxes).map(leaf).collect();
        let mut nodes = Vec::with_capacity(2 * leaves.len());
        grow(&mut leaves, &mut nodes);
        nodes
    }
}

/// Adds the tree of these leaves to the list.
fn grow(leaves: &mut [Node], nodes: &mut Vec<Node>) {
    let all = leaves.iter().map(|leaf| leaf.bounds).reduce(Bounds::union);
    let Some(bounds) = all.filter(|_| leaves.len() > 1) else {
        return nodes.extend_from_slice(leaves);
    };
    nodes.push(Node { bounds, inside: 2 * leaves.len() - 2, item: 0 });
    let middle = |leaf: &Node| leaf.bounds.low + leaf.bounds.high;
    let spread =
        Bounds::of(leaves.iter().map(middle)).map_or(Point::default(), |it| it.high - it.low);
    let along = |leaf: &Node| if spread.x > spread.y { middle(leaf).x } else { middle(leaf).y };
    let half = leaves.len() / 2;
    leaves.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
    let (first, second) = leaves.split_at_mut(half);
    grow(first, nodes);
    grow(second, nodes);
}

/// A thickened segment. A long diagonal one meets far fewer boxes than its own bounding box does.
struct Strip {
    bounds: Bounds,
    from: Point,
    normal: Point,
    margin: f64,
}

impl Strip {
    fn new(line: Segment, margin: f64) -> Self {
        let bounds = Bounds::at(line.from).union(Bounds::at(line.to)).grown(margin);
        Self { bounds, from: line.from, normal: line.span().unit().left(), margin }
    }

    /// The separating axis test.
    #[inline]
    fn meets(&self, bounds: Bounds) -> bool {
        if !self.bounds.meets(bounds) {
            return false;
        }
        let Bounds { low, high } = bounds;
        let (offset, half) = ((low + high) * 0.5 - self.from, (high - low) * 0.5);
        offset.dot(self.normal).abs()
            <= half.x * self.normal.x.abs() + half.y * self.normal.y.abs() + self.margin
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::dice::for_seeds;

    #[test]
    fn it_offers_all_that_is_near_whenever_it_was_added() {
        for_seeds(10, |dice| {
            let mut index = Index::default();
            for _ in 0..200 {
                let from = dice.grid_point(40.0);
                let edge = Segment::new(from, from + dice.grid_point(5.0));
                index.add(
                    (index.items().len(), edge),
                    Bounds::at(edge.from).union(Bounds::at(edge.to)),
                );
                if dice.chance(0.5) {
                    continue;
                }
                let (line, margin) =
                    (Segment::new(dice.point(40.0), dice.point(40.0)), dice.fraction());
                let is_near = |item: &&(usize, Segment)| item.1.gap(line) <= margin;
                let mut found = Vec::new();
                index.any(line, margin, |item| {
                    found.extend(Some(item).filter(is_near).map(|item| item.0));
                    false
                });
                found.sort_unstable();
                assert!(found.into_iter().eq(index.items().iter().filter(is_near).map(|it| it.0)));
                assert!(index.batches.len() <= 8);
            }
        });
    }
}
