//! A tree of boxes for things that never move. It is built all at once, when it is first needed.
//!
//! Each box is cut across its longer side, so a long, narrow floor is searched as quickly as a square one.

use std::sync::OnceLock;

use super::bounds::Bounds;
use super::segment::Segment;
use super::{Point, SLACK};

/// How many boxes a node holds.
const WIDTH: usize = 8;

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

/// The boxes of some items, or of some other nodes. They are kept side by side, to be tested all at once.
#[derive(Clone, Debug)]
struct Node {
    /// Rounded outwards. One that is not in use is NaN, which meets nothing.
    low: [[f32; WIDTH]; 2],
    high: [[f32; WIDTH]; 2],
    children: [u32; WIDTH],
    holds_items: bool,
}

/// An item's number, and its box.
type Leaf = (u32, Bounds);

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
            let nodes = batch.tree.get_or_init(|| batch.plant());
            strip.any_under(nodes, nodes.len() - 1, &mut |item| test(&self.items[item]))
        })
    }
}

impl Batch {
    /// The root comes last.
    fn plant(&self) -> Vec<Node> {
        let mut leaves: Vec<Leaf> = (self.first as u32..).zip(self.boxes.clone()).collect();
        let mut nodes = Vec::new();
        grow(&mut leaves, &mut nodes);
        nodes
    }
}

/// Adds the tree of these leaves to the list, and gives the number of its root.
fn grow(leaves: &mut [Leaf], nodes: &mut Vec<Node>) -> u32 {
    let unused = [[f32::NAN; WIDTH]; 2];
    let holds_items = leaves.len() <= WIDTH;
    let mut node = Node { low: unused, high: unused, children: [0; WIDTH], holds_items };
    let room = WIDTH.pow(leaves.len().saturating_sub(1).checked_ilog(WIDTH).unwrap_or(0));
    let mut groups = Vec::new();
    split(leaves, leaves.len().div_ceil(room), &mut groups);
    for (place, group) in groups.into_iter().enumerate() {
        let bounds = group.iter().map(|leaf| leaf.1).fold(group[0].1, Bounds::union);
        node.children[place] = if holds_items { group[0].0 } else { grow(group, nodes) };
        for axis in 0..2 {
            node.low[axis][place] = (bounds.low.to_array()[axis] as f32).next_down();
            node.high[axis][place] = (bounds.high.to_array()[axis] as f32).next_up();
        }
    }
    nodes.push(node);
    nodes.len() as u32 - 1
}

/// Shares the leaves evenly among that many groups of neighbours.
fn split<'a>(leaves: &'a mut [Leaf], count: usize, groups: &mut Vec<&'a mut [Leaf]>) {
    if count <= 1 {
        return groups.push(leaves);
    }
    let middle = |leaf: &Leaf| leaf.1.low + leaf.1.high;
    let spread =
        Bounds::of(leaves.iter().map(middle)).map_or(Point::default(), |it| it.high - it.low);
    let along = |leaf: &Leaf| if spread.x > spread.y { middle(leaf).x } else { middle(leaf).y };
    let share = leaves.len() * (count / 2) / count;
    leaves.select_nth_unstable_by(share, |a, b| along(a).total_cmp(&along(b)));
    let (first, second) = leaves.split_at_mut(share);
    split(first, count / 2, groups);
    split(second, count - count / 2, groups);
}

impl Node {
    fn bounds(&self, place: usize) -> Bounds {
        let corner = |[x, y]: &[[f32; WIDTH]; 2]| Point::new(x[place].into(), y[place].into());
        Bounds { low: corner(&self.low), high: corner(&self.high) }
    }
}

/// A thickened segment. A long diagonal one meets far fewer boxes than its own bounding box does.
struct Strip {
    low: [f32; 2],
    high: [f32; 2],
    from: Point,
    normal: Point,
    margin: f64,
}

impl Strip {
    fn new(line: Segment, margin: f64) -> Self {
        let bounds = Bounds::at(line.from).union(Bounds::at(line.to)).grown(margin);
        let [low, high] = [bounds.low, bounds.high].map(|it| [it.x as f32, it.y as f32]);
        Self { low, high, from: line.from, normal: line.span().unit().left(), margin }
    }

    fn any_under(&self, nodes: &[Node], root: usize, test: &mut impl FnMut(usize) -> bool) -> bool {
        let node = &nodes[root];
        let mut places = self.boxes_met(node);
        while places != 0 {
            let place = places.trailing_zeros() as usize;
            places &= places - 1;
            let child = node.children[place] as usize;
            if self.crosses(node.bounds(place))
                && if node.holds_items { test(child) } else { self.any_under(nodes, child, test) }
            {
                return true;
            }
        }
        false
    }

    /// A bit for each of a node's boxes that its own box meets. It takes no branch.
    #[inline]
    fn boxes_met(&self, node: &Node) -> u32 {
        let meets = |axis: usize, place: usize| {
            (self.low[axis] <= node.high[axis][place]) & (node.low[axis][place] <= self.high[axis])
        };
        let bit = |place| if meets(0, place) & meets(1, place) { 1 << place } else { 0 };
        (0..WIDTH).map(bit).fold(0, |bits, bit| bits | bit)
    }

    /// The rest of the separating axis test.
    #[inline]
    fn crosses(&self, Bounds { low, high }: Bounds) -> bool {
        let (offset, half) = ((low + high) * 0.5 - self.from, (high - low) * 0.5);
        offset.dot(self.normal).abs()
            <= half.x * self.normal.x.abs() + half.y * self.normal.y.abs() + self.margin
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::stream::for_seeds;

    #[test]
    fn it_offers_all_that_is_near_whenever_it_was_added() {
        for_seeds(10, |stream| {
            let mut index = Index::default();
            // Far from the origin, the tree's boxes are much coarser than the edges.
            let origin = Point::new(1.0, -1.0) * stream.pick(&[0.0, 5e6, 9e8]);
            for _ in 0..200 {
                let from = origin + stream.grid_point(40.0);
                let edge = Segment::new(from, from + stream.grid_point(5.0));
                index.add(
                    (index.items().len(), edge),
                    Bounds::at(edge.from).union(Bounds::at(edge.to)),
                );
                if stream.chance(0.5) {
                    continue;
                }
                let line = Segment::new(origin + stream.point(40.0), origin + stream.point(40.0));
                let margin = stream.fraction();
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
