//! Sets of small numbers, as slices of words.

pub(super) fn words_for(bits: usize) -> usize {
    bits.div_ceil(64)
}

#[inline]
pub(super) fn contains(words: &[u64], bit: u32) -> bool {
    words[bit as usize / 64] >> (bit % 64) & 1 == 1
}

#[inline]
pub(super) fn insert(words: &mut [u64], bit: u32) {
    words[bit as usize / 64] |= 1 << (bit % 64);
}

#[inline]
pub(super) fn assign(words: &mut [u64], bit: u32, value: bool) {
    let word = &mut words[bit as usize / 64];
    *word = *word & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
}

pub(super) fn unite(words: &mut [u64], others: &[u64]) {
    words.iter_mut().zip(others).for_each(|(word, other)| *word |= other);
}

/// The members, in rising order.
pub(super) fn members(words: &[u64]) -> impl Iterator<Item = u32> {
    words.iter().enumerate().flat_map(|(index, &word)| members_of_word(index, word))
}

/// The members that `word` stands for as the word at `index`.
pub(super) fn members_of_word(index: usize, mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| index as u32 * 64 + word.trailing_zeros());
        word &= word.wrapping_sub(1);
        lowest
    })
}
