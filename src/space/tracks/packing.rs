//! The short form of a track: each piece by how it differs from the one before.
//!
//! A number is stored as the bits in which it differs from a guess, which are few if the guess is near (Pelkonen and
//! others, "Gorilla: a fast, scalable, in-memory time series database", 2015). So nothing is lost to rounding.

use serde::{Deserialize, Serialize};

use super::piece::{Motion, Piece};
use super::track::Track;
use crate::base::packed::Pack;
use crate::space::Point;
use crate::space::curve::Curve;

/// A piece's odometer, its point, three numbers for its bearing, and its length, speed and acceleration.
type Numbers = [f64; 9];

/// About how many bytes a walker's piece takes.
const USUAL_SIZE: usize = 48;

#[derive(Serialize, Deserialize)]
struct Difference {
    kind: Kind,
    delay: i64,
    bits: [u64; 9],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Kind {
    Still { is_placed: bool, is_turned: bool },
    Line,
    Arc,
}

impl Pack for Track {
    fn count(&self) -> usize {
        self.pieces().len()
    }

    fn pack(&self) -> Option<Vec<u8>> {
        let (mut bytes, mut before) =
            (Vec::with_capacity(USUAL_SIZE * self.count()), &Piece::NOWHERE);
        for piece in self.pieces() {
            let ((kind, numbers), guess) = (take_apart(piece), guess(before, piece.start));
            let bits = std::array::from_fn(|at| numbers[at].to_bits() ^ guess[at].to_bits());
            let difference = Difference { kind, delay: piece.start - before.start, bits };
            (bytes, before) = (postcard::to_extend(&difference, bytes).ok()?, piece);
        }
        Some(bytes)
    }

    fn unpack(mut bytes: &[u8]) -> Option<Track> {
        let (mut track, mut before) = (Track::default(), Piece::NOWHERE);
        while !bytes.is_empty() {
            let (Difference { kind, delay, bits }, rest) = postcard::take_from_bytes(bytes).ok()?;
            let start = before.start.checked_add(delay)?;
            let guess = guess(&before, start);
            let numbers = std::array::from_fn(|at| f64::from_bits(bits[at] ^ guess[at].to_bits()));
            (bytes, before) = (rest, put_together(start, kind, numbers));
            track.lay(before);
        }
        Some(track)
    }
}

/// The numbers of a piece that only goes on as the last one did.
fn guess(before: &Piece, start: i64) -> Numbers {
    let (mut numbers, at) = (take_apart(before).1, before.position(start).unwrap_or_default());
    numbers[..3].copy_from_slice(&[before.odometer(start), at.x, at.y]);
    numbers
}

fn take_apart(piece: &Piece) -> (Kind, Numbers) {
    let (kind, at, [a, b, c], [length, speed, acceleration]) = match piece.motion {
        Motion::Still { at, facing } => {
            let kind = Kind::Still { is_placed: at.is_some(), is_turned: facing.is_some() };
            (kind, at.unwrap_or_default(), [facing.unwrap_or(0.0), 0.0, 0.0], [0.0; 3])
        }
        Motion::Moving { curve, length, speed, acceleration } => {
            let pace = [length, speed, acceleration];
            match curve {
                Curve::Line { from, direction } => {
                    (Kind::Line, from, [direction.x, direction.y, 0.0], pace)
                }
                Curve::Arc { centre, radius, angle, turn } => {
                    (Kind::Arc, centre, [radius, angle, turn], pace)
                }
            }
        }
    };
    (kind, [piece.odometer, at.x, at.y, a, b, c, length, speed, acceleration])
}

fn put_together(start: i64, kind: Kind, numbers: Numbers) -> Piece {
    let [odometer, x, y, a, b, c, length, speed, acceleration] = numbers;
    let at = Point::new(x, y);
    let along = |curve| Motion::Moving { curve, length, speed, acceleration };
    let motion = match kind {
        Kind::Still { is_placed, is_turned } => {
            Motion::Still { at: is_placed.then_some(at), facing: is_turned.then_some(a) }
        }
        Kind::Line => along(Curve::Line { from: at, direction: Point::new(a, b) }),
        Kind::Arc => along(Curve::Arc { centre: at, radius: a, angle: b, turn: c }),
    };
    Piece { start, odometer, motion }
}
