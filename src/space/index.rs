//! An R-tree that is built all at once when it is first needed, which is quicker and gives a better tree.

use std::sync::OnceLock;

use rstar::{AABB, ParentNode, RTree, RTreeNode, RTreeObject};

use super::bounds::Bounds;
use super::segment::Segment;
use super::{Point, SLACK};

type Envelope = AABB<[f64; 2]>;

/// Things on the floor, by where they are. No answer may depend on the order in which it offers them.
#[derive(Clone, Debug)]
pub(super) struct Index<T: RTreeObject<Envelope = Envelope>> {
    items: Vec<T>,
    tree: OnceLock<RTree<T>>,
}

impl<T: RTreeObject<Envelope = Envelope>> Default for Index<T> {
    fn default() -> Self {
        Self { items: Vec::new(), tree: OnceLock::new() }
    }
}

impl<T: RTreeObject<Envelope = Envelope> + Clone> Index<T> {
    pub fn add(&mut self, item: T) {
        if let Some(tree) = self.tree.get_mut() {
            tree.insert(item.clone());
        }
        self.items.push(item);
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Whether `test` holds of anything whose box may lie within `margin` of `line`.
    pub fn any(&self, line: Segment, margin: f64, mut test: impl FnMut(&T) -> bool) -> bool {
        if self.items.is_empty() {
            return false;
        }
        let tree = self.tree.get_or_init(|| RTree::bulk_load(self.items.clone()));
        Strip::new(line, margin + SLACK).any(tree.root(), &mut test)
    }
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

    fn any<T: RTreeObject<Envelope = Envelope>>(
        &self,
        node: &ParentNode<T>,
        test: &mut impl FnMut(&T) -> bool,
    ) -> bool {
        for child in node.children() {
            let is_found = match child {
                RTreeNode::Leaf(item) => self.meets(item.envelope()) && test(item),
                RTreeNode::Parent(inner) => self.meets(inner.envelope()) && self.any(inner, test),
            };
            if is_found {
                return true;
            }
        }
        false
    }

    /// The separating axis test.
    #[inline]
    fn meets(&self, envelope: Envelope) -> bool {
        let ([left, bottom], [right, top]) = (envelope.lower(), envelope.upper());
        let (low, high) = (Point::new(left, bottom), Point::new(right, top));
        let (offset, half) = ((low + high) * 0.5 - self.from, (high - low) * 0.5);
        self.bounds.meets(Bounds { low, high })
            && offset.dot(self.normal).abs()
                <= half.x * self.normal.x.abs() + half.y * self.normal.y.abs() + self.margin
    }
}
