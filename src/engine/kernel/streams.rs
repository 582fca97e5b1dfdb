//! How far each random stream has been drawn.

use rustc_hash::FxHashMap;

use crate::engine::part::{Part, Size};
use crate::world::{EntityId, Randomness, Roots, Show, Stream, StreamPositions, Value, World};

#[derive(Clone, Default)]
pub(crate) struct Streams {
    positions: StreamPositions,
    /// The entity that owns each stream of a rule's binding or of a phenomenon. Once that entity is forgotten, the
    /// stream can be freed.
    owners: FxHashMap<Stream, EntityId>,
}

impl Streams {
    /// A number in [0, 1).
    pub fn draw(&mut self, stream: Stream) -> f64 {
        self.positions.draw(stream)
    }

    /// Lets an evaluator draw from a stream.
    #[inline]
    pub fn randomness(&mut self, stream: Stream) -> Randomness<'_> {
        Randomness::Drawn(&mut self.positions, stream)
    }

    pub fn position(&self, stream: Stream) -> u64 {
        self.positions.position(stream)
    }

    pub fn excerpt(&self, streams: impl IntoIterator<Item = Stream>) -> StreamPositions {
        self.positions.excerpt(streams)
    }

    pub fn rewind(&mut self, stream: Stream, position: u64) {
        self.positions.rewind(stream, position);
    }

    /// Frees a stream that will never be drawn from again.
    pub fn close(&mut self, stream: Stream) {
        self.positions.forget(stream);
    }

    /// Gives a stream an owner among the entities that it is named after, so that a sweep can free it. The newest
    /// entity is chosen, as the likeliest to be removed.
    pub fn note_owner(&mut self, world: &World, stream: Stream, values: &[Value]) {
        if world.horizon().is_some()
            && let Some(owner) = values.iter().filter_map(Value::entity).max()
        {
            self.owners.insert(stream, owner);
        }
    }

    pub fn restore(&mut self, positions: StreamPositions, owners: FxHashMap<Stream, EntityId>) {
        *self = Streams { positions, owners };
    }
}

impl Part for Streams {
    type Saved<'a> = (&'a StreamPositions, &'a FxHashMap<Stream, EntityId>);

    fn saved(&self) -> Self::Saved<'_> {
        (&self.positions, &self.owners)
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, world: &World) {
        let is_forgotten =
            |_: &Stream, owner: &mut EntityId| world.entities().get(*owner).is_none();
        for (stream, _) in self.owners.extract_if(is_forgotten) {
            self.positions.forget(stream);
        }
    }

    /// A stream is counted with its entity.
    fn size(&self) -> Size {
        Size::default()
    }
}
