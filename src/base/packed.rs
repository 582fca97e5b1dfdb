//! History that is over for good, kept in few bytes until somebody reads it.

use std::borrow::{Borrow, BorrowMut};
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A list that has a shorter form, from which it comes back exactly.
pub(crate) trait Pack: Clone + Default {
    fn count(&self) -> usize;
    fn pack(&self) -> Option<Vec<u8>>;
    fn unpack(bytes: &[u8]) -> Option<Self>;
}

/// It reads and writes as the list itself, packed or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Serialize", deserialize = "T: Deserialize<'de>"))]
pub(crate) enum Packable<T> {
    Open(T),
    Packed(Box<Parcel<T>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Parcel<T> {
    count: usize,
    bytes: Box<[u8]>,
    #[serde(skip)]
    contents: OnceLock<T>,
}

impl<T: Pack> Packable<T> {
    pub fn pack(&mut self) {
        if let Packable::Open(list) = self
            && let Some(bytes) = list.pack()
        {
            // A copy has no spare room. Shrinking may keep the whole block.
            let (count, bytes) = (list.count(), bytes.as_slice().into());
            *self = Packable::Packed(Box::new(Parcel { count, bytes, contents: OnceLock::new() }));
        }
    }

    #[cold]
    #[inline(never)]
    fn unpack(&mut self) {
        *self = Packable::Open(T::clone(self));
    }

    /// The list, unless it is packed.
    pub fn open(&self) -> Option<&T> {
        if let Packable::Open(list) = self { Some(list) } else { None }
    }

    /// The length of the list, which unpacks nothing.
    pub fn count(&self) -> usize {
        match self {
            Packable::Open(list) => list.count(),
            Packable::Packed(parcel) => parcel.count,
        }
    }
}

impl<T: Pack> Parcel<T> {
    #[cold]
    #[inline(never)]
    fn contents(&self) -> &T {
        self.contents.get_or_init(|| T::unpack(&self.bytes).unwrap_or_default())
    }
}

impl<T: Default> Default for Packable<T> {
    fn default() -> Self {
        Packable::Open(T::default())
    }
}

impl<T: Pack> From<T> for Packable<T> {
    fn from(list: T) -> Self {
        Packable::Open(list)
    }
}

impl<T: Pack> Borrow<T> for Packable<T> {
    #[inline]
    fn borrow(&self) -> &T {
        self
    }
}

impl<T: Pack> BorrowMut<T> for Packable<T> {
    #[inline]
    fn borrow_mut(&mut self) -> &mut T {
        self
    }
}

impl<T: Pack> Deref for Packable<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match self {
            Packable::Open(list) => list,
            Packable::Packed(parcel) => parcel.contents(),
        }
    }
}

impl<T: Pack> DerefMut for Packable<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        loop {
            match self {
                Packable::Open(list) => return list,
                Packable::Packed(_) => self.unpack(),
            }
        }
    }
}

impl<T: Clone + Serialize + DeserializeOwned> Pack for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn pack(&self) -> Option<Vec<u8>> {
        postcard::to_stdvec(self).ok()
    }

    fn unpack(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_does_not_show() {
        let mut list = Packable::Open(vec![3_i64, -5, 1 << 40]);
        list.pack();
        let saved = postcard::to_stdvec(&list).unwrap();
        let mut list: Packable<Vec<i64>> = postcard::from_bytes(&saved).unwrap();
        assert_eq!(list.count(), 3);
        assert!(matches!(&list, Packable::Packed(parcel) if parcel.contents.get().is_none()));
        assert_eq!(*list, [3, -5, 1 << 40]);
        list.push(7);
        assert_eq!((list.count(), &list[..]), (4, &[3, -5, 1 << 40, 7][..]));
    }
}
