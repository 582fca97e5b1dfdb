//! Widening a route's bends for a walker that cannot turn sharply.
//!
//! A wider arc between the same legs would clip the corner. So each circle grows away from the middle of its arc,
//! which stays put, and the legs swing out to meet it.

use super::bend::{Bend, Tangent};
use crate::space::Point;
use crate::space::walls::Walls;

/// The factors by which a radius grows in a round, coarse to fine. Growing in turn lets neighbours share the room.
const GROWTH: [f64; 3] = [1.5, 1.1, 1.01];

/// Gives each bend of the string that radius, or the widest that fits. Sharp ones stay sharp.
pub(super) fn widen(string: &mut [Bend], turn_radius: f64, walls: &Walls) {
    let Some(clearance) = string.iter().find(|bend| !bend.is_sharp()).map(|bend| bend.radius.abs())
    else {
        return;
    };
    if turn_radius <= clearance {
        return;
    }
    let tight = string.to_vec();
    let apexes: Vec<(usize, Point)> = tight
        .windows(3)
        .enumerate()
        .filter_map(|(index, three)| Some((index + 1, apex(three)?)))
        .collect();
    for growth in GROWTH {
        let mut growing = apexes.clone();
        while !growing.is_empty() {
            growing.retain(|&(index, outward)| {
                let before = string[index];
                if before.radius.abs() >= turn_radius {
                    return false;
                }
                let radius = (before.radius.abs() * growth).min(turn_radius);
                let centre = tight[index].centre - outward * (radius - clearance);
                string[index] = Bend { centre, radius: radius.copysign(before.radius) };
                let has_grown = fits(string, index, clearance, walls);
                if !has_grown {
                    string[index] = before;
                }
                has_grown
            });
        }
    }
}

/// The direction from the centre of the second of three bends to the middle of its arc.
fn apex(three: &[Bend]) -> Option<Point> {
    let bend = Some(three[1]).filter(|bend| !bend.is_sharp())?;
    let entry = three[0].tangent(bend)?.direction;
    let arc = bend.arc(entry, bend.sweep(entry, bend.tangent(three[2])?.direction)?);
    Some(bend.outward(arc.curve.direction(arc.length / 2.0)))
}

/// Whether the legs to either side of a bend, and the arcs at their ends, are taut and have room.
fn fits(string: &[Bend], index: usize, clearance: f64, walls: &Walls) -> bool {
    let tangent_after = |index: usize| string[index].tangent(string[index + 1]);
    let leg_fits = |index: usize| {
        tangent_after(index).is_some_and(|Tangent { line, .. }| {
            let ends =
                [string[index], string[index + 1]].into_iter().filter(|bend| bend.is_sharp());
            walls.let_pass(line, clearance, &ends.map(|bend| bend.centre).collect::<Vec<_>>())
        })
    };
    let arc_fits = |index: usize| {
        let bend = string[index];
        if bend.is_sharp() {
            return true;
        }
        let (Some(entry), Some(exit)) = (tangent_after(index - 1), tangent_after(index)) else {
            return false;
        };
        let sweep = bend.sweep(entry.direction, exit.direction);
        sweep.is_some_and(|sweep| walls.let_turn(bend.arc(entry.direction, sweep), clearance))
    };
    (index - 1..=index).all(leg_fits) && (index - 1..=index + 1).all(arc_fits)
}
