//! What every piece of a run's state has to declare.

use std::ops::Add;

use crate::world::{Roots, Show, World};

/// A piece of a run's state. No method has a default, so that a new part cannot overlook one.
pub(crate) trait Part {
    /// What a save has to carry of this part. It is `()` if loading works the part out again.
    type Saved<'a>
    where
        Self: 'a;

    fn saved(&self) -> Self::Saved<'_>;

    /// Names the history that this part may still read, which `--keep` must not free.
    fn roots(&self, show: Show, roots: &mut Roots);

    /// Drops this part's entries for the entities and occurrences that the world has forgotten.
    fn forget(&mut self, world: &World);

    fn size(&self) -> Size;
}

/// Estimated bytes, by what an author could do about them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub under_way: u64,
    pub history: u64,
    pub measurements: u64,
}

impl Size {
    /// The size of `count` items under way. `bytes_each` includes an item's share of indexes and spare capacity.
    pub fn under_way(count: usize, bytes_each: u64) -> Size {
        Size { under_way: count as u64 * bytes_each, ..Size::default() }
    }
}

impl Add for Size {
    type Output = Size;

    fn add(self, other: Size) -> Size {
        Size {
            under_way: self.under_way + other.under_way,
            history: self.history + other.history,
            measurements: self.measurements + other.measurements,
        }
    }
}

/// Declares a struct whose fields are all parts, and a struct of their saved pieces.
macro_rules! composite {
    (
        $(#[$meta:meta])*
        struct $name:ident saved as $saved:ident {
            $($(#[$field_meta:meta])* $visibility:vis $field:ident: $part:ty,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone)]
        pub(crate) struct $name {
            $($(#[$field_meta])* $visibility $field: $part,)*
        }

        pub(crate) struct $saved<'a> {
            $(pub $field: <$part as $crate::engine::part::Part>::Saved<'a>,)*
        }

        impl $crate::engine::part::Part for $name {
            type Saved<'a> = $saved<'a>;

            fn saved(&self) -> $saved<'_> {
                $saved { $($field: self.$field.saved(),)* }
            }

            fn roots(&self, show: $crate::world::Show, roots: &mut $crate::world::Roots) {
                $(self.$field.roots(show, roots);)*
            }

            fn forget(&mut self, world: &$crate::world::World) {
                $($crate::engine::part::Part::forget(&mut self.$field, world);)*
            }

            fn size(&self) -> $crate::engine::part::Size {
                $crate::engine::part::Size::default() $(+ self.$field.size())*
            }
        }
    };
}

/// Declares a part that only indexes others, or lasts for one instant. It has no roots, nothing to forget and no
/// size of its own, and loading a save works it out again.
macro_rules! rebuilt {
    ($name:ty) => {
        impl $crate::engine::part::Part for $name {
            type Saved<'a> = ();

            fn saved(&self) {}

            fn roots(&self, _: $crate::world::Show, _: &mut $crate::world::Roots) {}

            fn forget(&mut self, _: &$crate::world::World) {}

            fn size(&self) -> $crate::engine::part::Size {
                $crate::engine::part::Size::default()
            }
        }
    };
}

pub(crate) use {composite, rebuilt};
