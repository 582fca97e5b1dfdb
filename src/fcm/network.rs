//! A map's weights and rules, and one round of it.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Activation {
    Identity,
    /// With its slope.
    Sigmoid(f64),
    Tanh,
    Bivalent,
    Trivalent,
}

impl Activation {
    fn apply(self, sum: f64) -> f64 {
        // Rounding leaves 0.1 + 0.2 - 0.3 just above zero, which must not tip a threshold.
        const DUST: f64 = 1e-12;
        match self {
            Activation::Identity => sum,
            Activation::Sigmoid(slope) => 1.0 / (1.0 + libm::exp(-slope * sum)),
            Activation::Tanh => libm::tanh(sum),
            Activation::Bivalent | Activation::Trivalent if sum > DUST => 1.0,
            Activation::Trivalent if sum < -DUST => -1.0,
            Activation::Bivalent | Activation::Trivalent => 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    /// A concept's next value comes from its causes alone.
    Kosko,
    /// Its own value is added to the sum.
    Modified,
    /// As `Modified`, with each value `A` read as `2A - 1`.
    Rescaled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    pub weight: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Network {
    /// For each concept, whether it is an input and so is held fixed.
    pub is_input: Vec<bool>,
    /// Sums are taken in this order, which makes their rounding the same everywhere.
    pub edges: Vec<Edge>,
    pub activation: Activation,
    pub update: Update,
}

impl Network {
    /// Updates every concept at once. Both slices have a value for each concept.
    pub fn round(&self, values: &[f64], next: &mut [f64]) {
        debug_assert!(values.len() == self.is_input.len() && next.len() == values.len());
        for (sum, &value) in next.iter_mut().zip(values) {
            *sum = if self.update == Update::Kosko { 0.0 } else { self.signal(value) };
        }
        for edge in &self.edges {
            next[edge.to] += self.signal(values[edge.from]) * edge.weight;
        }
        for ((sum, &value), &is_input) in next.iter_mut().zip(values).zip(&self.is_input) {
            *sum = if is_input { value } else { self.activation.apply(*sum) };
        }
    }

    /// What a concept with this value sends along its edges.
    pub(super) fn signal(&self, value: f64) -> f64 {
        if self.update == Update::Rescaled { 2.0 * value - 1.0 } else { value }
    }

    /// The steps that one round takes.
    pub fn size(&self) -> usize {
        self.is_input.len() + self.edges.len()
    }
}
