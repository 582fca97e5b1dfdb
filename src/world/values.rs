//! A short list of values, which is copied and filled far more often than anything else in a run.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{EntityId, Value};

/// Up to `N` values need no allocation. It is a `SmallVec`, with quicker ways to make a short one.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Values<const N: usize>(SmallVec<[Value; N]>);

impl<const N: usize> Values<N> {
    pub fn new() -> Self {
        Values(SmallVec::new())
    }

    pub fn from_elem(value: Value, count: usize) -> Self {
        std::iter::repeat_n(value, count).collect()
    }
}

impl<const N: usize> From<&[Value]> for Values<N> {
    /// Most lists are a cast of one or two entities, which are copied as plain numbers.
    #[inline(always)]
    fn from(values: &[Value]) -> Self {
        match *values {
            [Value::Entity(only)] => Values::of_entities([only]),
            [Value::Entity(first), Value::Entity(second)] => Values::of_entities([first, second]),
            _ => Values::copy_of(values),
        }
    }
}

impl<const N: usize> Values<N> {
    /// `COUNT` is at most `N`.
    #[inline(always)]
    fn of_entities<const COUNT: usize>(entities: [EntityId; COUNT]) -> Self {
        let value = |at| entities.get(at).map_or(Value::None, |&entity| Value::Entity(entity));
        Values(SmallVec::from_buf_and_len(std::array::from_fn::<_, N, _>(value), COUNT))
    }

    #[inline(never)]
    fn copy_of(values: &[Value]) -> Self {
        if values.len() > N {
            return Values(SmallVec::from_vec(values.to_vec()));
        }
        let mut buffer = [const { Value::None }; N];
        for (copy, value) in buffer.iter_mut().zip(values) {
            *copy = value.clone();
        }
        Values(SmallVec::from_buf_and_len(buffer, values.len()))
    }
}

impl<const N: usize> Clone for Values<N> {
    #[inline]
    fn clone(&self) -> Self {
        self[..].into()
    }
}

impl<const N: usize> FromIterator<Value> for Values<N> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut all = SmallVec::new();
        for value in values {
            all.push(value);
        }
        Values(all)
    }
}

impl<const N: usize> IntoIterator for Values<N> {
    type Item = Value;
    type IntoIter = smallvec::IntoIter<[Value; N]>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, const N: usize> IntoIterator for &'a Values<N> {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<const N: usize> Deref for Values<N> {
    type Target = SmallVec<[Value; N]>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const N: usize> DerefMut for Values<N> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
