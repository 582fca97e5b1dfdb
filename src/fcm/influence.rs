//! Which inputs a result is owed to.

use super::Network;

/// The steps that one explanation may take. The loudest inputs are tried first.
const MAX_STEPS: usize = 50_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Push {
    pub input: usize,
    /// How much lower the result would be with the input's edges cut.
    pub amount: f64,
}

impl Network {
    /// How each input moved `concept` to its `result`, from the most for it to the most against.
    ///
    /// Cutting an input and settling again follows it through inner concepts, loops and any
    /// activation. Inputs that made no difference, or without which there is no rest, are left out.
    pub fn pushes(&self, initial: &[f64], concept: usize, result: f64) -> Vec<Push> {
        const NEGLIGIBLE: f64 = 1e-7;
        let mut pushes = Vec::new();
        let mut without = self.clone();
        let mut steps = 0;
        for input in self.inputs_by_loudness(initial) {
            if steps > MAX_STEPS {
                break;
            }
            without.edges.clear();
            without.edges.extend(self.edges.iter().filter(|edge| edge.from != input));
            let rounds = match without.settle(initial) {
                Ok(rest) => {
                    pushes.push(Push { input, amount: result - rest.values[concept] });
                    rest.rounds
                }
                Err(unrest) => unrest.rounds,
            };
            steps += rounds * self.size();
        }
        pushes.retain(|push| push.amount.abs() > NEGLIGIBLE);
        pushes.sort_by(|a, b| b.amount.total_cmp(&a.amount).then(a.input.cmp(&b.input)));
        pushes
    }

    /// The inputs that send anything, those that send most first.
    fn inputs_by_loudness(&self, initial: &[f64]) -> Vec<usize> {
        let mut loudness = vec![0.0; initial.len()];
        for edge in self.edges.iter().filter(|edge| self.is_input[edge.from]) {
            loudness[edge.from] += (self.signal(initial[edge.from]) * edge.weight).abs();
        }
        let mut inputs: Vec<usize> = (0..initial.len()).filter(|&at| loudness[at] > 0.0).collect();
        inputs.sort_by(|&a, &b| loudness[b].total_cmp(&loudness[a]));
        inputs
    }
}
