//! Finds the feedback that keeps a map from rest.

use super::Network;

impl Network {
    /// The edges of the loop that drives a map that still moves after `rounds`, by position and
    /// with the earliest first. There are none if concepts move only by their own memory.
    pub fn driving_loop(&self, initial: &[f64], rounds: usize) -> Vec<usize> {
        let swings = self.late_swings(initial, rounds);
        let mut strongest: Vec<Option<(usize, f64)>> = vec![None; swings.len()];
        for (at, edge) in self.edges.iter().enumerate() {
            let force = swings[edge.from] * edge.weight.abs();
            if force > strongest[edge.to].map_or(0.0, |(_, force)| force) {
                strongest[edge.to] = Some((at, force));
            }
        }
        // Going back from the liveliest concept by the strongest edges has to come round.
        let liveliest = (0..swings.len()).max_by(|&a, &b| swings[a].total_cmp(&swings[b]));
        let Some(mut concept) = liveliest else { return Vec::new() };
        let mut edges = Vec::new();
        let mut left_by = vec![None; swings.len()];
        while left_by[concept].is_none() {
            let Some((edge, _)) = strongest[concept] else { return Vec::new() };
            left_by[concept] = Some(edges.len());
            edges.push(edge);
            concept = self.edges[edge].from;
        }
        let mut cycle = edges.split_off(left_by[concept].unwrap_or(0));
        cycle.reverse();
        let earliest = (0..cycle.len()).min_by_key(|&at| cycle[at]).unwrap_or(0);
        cycle.rotate_left(earliest);
        cycle
    }

    /// Each concept's largest finite step in the second half of the rounds.
    fn late_swings(&self, initial: &[f64], rounds: usize) -> Vec<f64> {
        let (mut values, mut next) = (initial.to_vec(), initial.to_vec());
        let mut swings = vec![0.0_f64; initial.len()];
        for round in 0..rounds {
            self.round(&values, &mut next);
            for ((swing, old), new) in swings.iter_mut().zip(&values).zip(&next) {
                let step = (new - old).abs();
                if round >= rounds / 2 && step.is_finite() {
                    *swing = swing.max(step);
                }
            }
            std::mem::swap(&mut values, &mut next);
        }
        swings
    }
}
