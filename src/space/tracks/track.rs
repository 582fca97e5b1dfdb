//! The pieces of one entity's track, indexed by time and by place.

use serde::{Deserialize, Serialize};

use super::piece::Piece;
use crate::space::bounds::Bounds;

/// How many pieces share a bounding box.
const CHAPTER: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Track {
    /// By strictly increasing start. The last one never moves.
    pieces: Vec<Piece>,
    /// A box round each full chapter of pieces that have ended; `None` if it was all spent off the map.
    chapters: Vec<Option<Bounds>>,
}

/// A piece, with the first and last millisecond of it that a query asks about.
pub(super) type Period<'a> = (&'a Piece, i64, i64);

impl Track {
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The piece that holds at `time`, and the start of the next.
    pub fn piece_and_end(&self, time: i64) -> (&Piece, Option<i64>) {
        self.last_of(self.begun(time))
    }

    /// Each piece that holds in `from..=until`.
    pub fn periods(&self, from: i64, until: i64) -> impl Iterator<Item = Period<'_>> {
        self.periods_in(None, from, until)
    }

    /// As [`Track::periods`], but passing over the chapters that lie wholly outside `region`.
    pub fn periods_in(
        &self,
        region: Option<Bounds>,
        from: i64,
        until: i64,
    ) -> impl Iterator<Item = Period<'_>> {
        let mut begun = self.begun(from);
        std::iter::from_fn(move || {
            while region.is_some_and(|region| self.chapter_misses(begun, region)) {
                begun = begun.next_multiple_of(CHAPTER) + 1;
            }
            if begun > self.pieces.len() {
                return None;
            }
            let (piece, end) = self.last_of(begun);
            let first = if begun == 0 { from } else { from.max(piece.start) };
            begun += 1;
            (first <= until).then(|| (piece, first, end.map_or(until, |end| until.min(end - 1))))
        })
    }

    /// Cuts the track at the piece's start and adds the piece, unless it only goes on resting as before.
    pub fn lay(&mut self, piece: Piece) {
        while self.pieces.last().is_some_and(|last| last.start >= piece.start) {
            self.pieces.pop();
        }
        self.chapters.truncate(self.pieces.len().saturating_sub(1) / CHAPTER);
        let before = self.pieces.last().unwrap_or(&Piece::NOWHERE);
        if !piece.is_moving() && before.motion == piece.motion && before.odometer == piece.odometer
        {
            return;
        }
        if self.pieces.is_empty() {
            // Most things are placed once and never move.
            self.pieces.reserve_exact(1);
        }
        self.pieces.push(piece);
        let unboxed = &self.pieces[self.chapters.len() * CHAPTER..];
        if unboxed.len() > CHAPTER {
            let boxes = unboxed
                .windows(2)
                .filter_map(|pair| pair[0].bounds(pair[0].start, pair[1].start - 1));
            self.chapters.push(boxes.reduce(Bounds::union));
        }
    }

    /// See [`Tracks::thin`](super::Tracks::thin). What the track says of any other old time means nothing afterwards.
    pub fn thin(&mut self, kept_from: i64, times: impl Iterator<Item = i64>) {
        let old = self.begun(kept_from).saturating_sub(1);
        let mut stays = vec![false; old];
        // Without the piece before it, the first that is kept whole might be joined to an older rest on the same spot.
        stays.last_mut().into_iter().for_each(|stays| *stays = true);
        for position in times.filter_map(|time| self.begun(time).checked_sub(1)) {
            stays.get_mut(position).into_iter().for_each(|stays| *stays = true);
        }
        let pieces = std::mem::take(self).pieces;
        for (position, piece) in pieces.into_iter().enumerate() {
            if stays.get(position) != Some(&false) {
                self.lay(piece);
            }
        }
    }

    /// How many pieces have begun by `time`.
    fn begun(&self, time: i64) -> usize {
        // Most questions are about the present, which is at the end or near it. The far past is long out of the cache.
        let (mut end, mut stride) = (self.pieces.len(), 1);
        while stride <= end && self.pieces[end - stride].start > time {
            (end, stride) = (end - stride, stride * 2);
        }
        let start = (end + 1).saturating_sub(stride);
        start + self.pieces[start..end].partition_point(|piece| piece.start <= time)
    }

    fn last_of(&self, begun: usize) -> (&Piece, Option<i64>) {
        let piece = self.pieces[..begun].last().unwrap_or(&Piece::NOWHERE);
        (piece, self.pieces.get(begun).map(|next| next.start))
    }

    fn chapter_misses(&self, begun: usize, region: Bounds) -> bool {
        let chapter = begun.checked_sub(1).and_then(|index| self.chapters.get(index / CHAPTER));
        chapter.is_some_and(|bounds| bounds.is_none_or(|bounds| !bounds.meets(region)))
    }
}
