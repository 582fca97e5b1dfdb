//! One store of where everything has been and is going.
//!
//! A track is a sliced representation of a moving point: constant, linear, arc and accelerating pieces over
//! closed-open periods (Pelekis, Vosinakis, Panayiotopoulos and Theodoridis, "Towards a Virtual Agent Control
//! Architecture Using a Spatiotemporal Data Management Framework").

mod crossing;
mod frechet;
mod meeting;
mod piece;
mod prediction;
mod travel;

use super::Point;
use piece::{Motion, Piece};
pub(crate) use piece::{Shape, TrackPiece};
pub(crate) use travel::Gait;

/// Arrival times saturate here, after about 139 years.
const END_OF_TIME: i64 = 1 << 42;

/// The tracks of all entities, by entity number.
///
/// A write at some time replaces all that the track held from that time on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tracks {
    /// Each track's pieces, by strictly increasing start. The last one never moves.
    tracks: Vec<Vec<Piece>>,
}

/// The piece of a track that holds at some time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stretch {
    pub since: i64,
    /// In metres a second; 0 at rest.
    pub top_speed: f64,
}

impl Tracks {
    /// Jumps to a point, or off the map.
    pub(crate) fn place(&mut self, id: u32, time: i64, at: Option<Point>) {
        let facing = self.facing(id, time);
        self.rest(id, time, at, facing);
    }

    /// Turns an entity that is at rest. A walker goes on facing the way it moves.
    pub(crate) fn face(&mut self, id: u32, time: i64, degrees: f64) {
        if let Motion::Still { at, .. } = self.piece(id, time).motion {
            self.rest(id, time, at, Some(degrees));
        }
    }

    /// Stops where it is at that time.
    pub(crate) fn halt(&mut self, id: u32, time: i64) {
        self.place(id, time, self.position(id, time));
    }

    pub(crate) fn position(&self, id: u32, time: i64) -> Option<Point> {
        self.piece(id, time).position(time)
    }

    /// `None` if it has neither been turned nor walked.
    pub(crate) fn facing(&self, id: u32, time: i64) -> Option<f64> {
        self.piece(id, time).facing(time)
    }

    pub(crate) fn speed(&self, id: u32, time: i64) -> f64 {
        self.piece(id, time).speed(time)
    }

    pub(crate) fn stretch(&self, id: u32, time: i64) -> Stretch {
        let (piece, end) = self.piece_and_end(id, time);
        Stretch { since: piece.start, top_speed: piece.speed(end.unwrap_or(time)) }
    }

    /// The time from which nothing more is laid down to happen.
    pub(crate) fn rests_from(&self, id: u32) -> i64 {
        self.track(id).last().map_or(0, |piece| piece.start)
    }

    /// The distance walked between two times. Jumps do not count.
    pub(crate) fn travelled(&self, id: u32, from: i64, to: i64) -> f64 {
        (self.piece(id, to).odometer(to) - self.piece(id, from).odometer(from)).max(0.0)
    }

    /// The whole track, in order.
    pub(crate) fn pieces(&self, id: u32) -> impl Iterator<Item = TrackPiece> + '_ {
        let track = self.track(id);
        track
            .iter()
            .enumerate()
            .map(|(index, piece)| piece.describe(track.get(index + 1).map(|next| next.start)))
    }

    fn track(&self, id: u32) -> &[Piece] {
        self.tracks.get(id as usize).map_or(&[], Vec::as_slice)
    }

    fn piece(&self, id: u32, time: i64) -> &Piece {
        self.piece_and_end(id, time).0
    }

    /// The piece that holds at `time`, and the start of the next.
    fn piece_and_end(&self, id: u32, time: i64) -> (&Piece, Option<i64>) {
        let track = self.track(id);
        if let Some(last) = track.last().filter(|last| last.start <= time) {
            return (last, None);
        }
        let begun = track.partition_point(|piece| piece.start <= time);
        (track[..begun].last().unwrap_or(&Piece::NOWHERE), track.get(begun).map(|next| next.start))
    }

    /// Each piece that holds in `from..=until`, with the first and last millisecond for which it does.
    fn periods(&self, id: u32, from: i64, until: i64) -> impl Iterator<Item = (&Piece, i64, i64)> {
        let mut next = Some(from);
        std::iter::from_fn(move || {
            let first = next.filter(|first| *first <= until)?;
            let (piece, end) = self.piece_and_end(id, first);
            next = end;
            Some((piece, first, end.map_or(until, |end| until.min(end - 1))))
        })
    }

    fn rest(&mut self, id: u32, time: i64, at: Option<Point>, facing: Option<f64>) {
        let odometer = self.piece(id, time).odometer(time);
        self.lay(id, Piece { start: time, odometer, motion: Motion::Still { at, facing } });
    }

    /// Cuts the track at the piece's start and adds the piece, unless it only goes on resting as before.
    fn lay(&mut self, id: u32, piece: Piece) {
        let index = id as usize;
        if index >= self.tracks.len() {
            if piece.motion == Piece::NOWHERE.motion {
                return;
            }
            self.tracks.resize_with(index + 1, Vec::new);
        }
        let track = &mut self.tracks[index];
        while track.last().is_some_and(|last| last.start >= piece.start) {
            track.pop();
        }
        let before = track.last().unwrap_or(&Piece::NOWHERE);
        if piece.is_moving() || before.motion != piece.motion || before.odometer != piece.odometer {
            if track.is_empty() {
                // Most things are placed once and never move.
                track.reserve_exact(1);
            }
            track.push(piece);
        }
    }
}

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
