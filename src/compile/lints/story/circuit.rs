//! Gates that open when any, or all, of their inputs have. Each wire is followed once.

use smallvec::SmallVec;

use crate::compile::order::components;

pub(super) type Gate = usize;

/// The gate of whatever is possible from the start, or is too hard to work out.
pub(super) const GIVEN: Gate = 0;

pub(super) struct Circuit {
    /// How many more inputs each gate waits for.
    lacking: Vec<usize>,
    outputs: Vec<SmallVec<[Gate; 2]>>,
}

impl Circuit {
    pub fn new() -> Circuit {
        Circuit { lacking: vec![1], outputs: vec![SmallVec::new()] }
    }

    /// A gate that any input will open. It has none yet.
    pub fn gate(&mut self) -> Gate {
        self.lacking.push(1);
        self.outputs.push(SmallVec::new());
        self.lacking.len() - 1
    }

    /// All wires are laid before any gate is opened.
    pub fn wire(&mut self, input: Gate, gate: Gate) {
        self.outputs[input].push(gate);
    }

    pub fn any(&mut self, inputs: &[Gate]) -> Gate {
        if inputs.contains(&GIVEN) {
            return GIVEN;
        }
        let gate = self.gate();
        inputs.iter().for_each(|&input| self.wire(input, gate));
        gate
    }

    pub fn all(&mut self, inputs: &[Gate]) -> Gate {
        let inputs: SmallVec<[Gate; 4]> =
            inputs.iter().copied().filter(|&input| input != GIVEN).collect();
        if inputs.is_empty() {
            return GIVEN;
        }
        let gate = self.any(&inputs);
        self.lacking[gate] = inputs.len();
        gate
    }

    pub fn is_open(&self, gate: Gate) -> bool {
        self.lacking[gate] == 0
    }

    /// Opens a gate whatever its inputs are, and then all that follow from it.
    pub fn open(&mut self, gate: Gate) {
        let was_open = std::mem::take(&mut self.lacking[gate]) == 0;
        let mut opened = Vec::from_iter((!was_open).then_some(gate));
        while let Some(input) = opened.pop() {
            for &gate in &self.outputs[input] {
                if self.lacking[gate] == 1 {
                    opened.push(gate);
                }
                self.lacking[gate] = self.lacking[gate].saturating_sub(1);
            }
        }
    }

    /// The gates that are shut, in sets that wait for each other. A set comes after those it waits for.
    pub fn shut(&self) -> Vec<Vec<Gate>> {
        let gates: Vec<Gate> = (0..self.lacking.len()).filter(|&it| !self.is_open(it)).collect();
        let mut waits = Vec::new();
        for (input, &gate) in gates.iter().enumerate() {
            let outputs = self.outputs[gate].iter().filter_map(|it| gates.binary_search(it).ok());
            waits.extend(outputs.map(|output| (output, input)));
        }
        let sets = components(gates.len(), &waits).into_iter();
        sets.map(|set| set.into_iter().map(|position| gates[position]).collect()).collect()
    }
}
