//! The values that `record` steps have given.

use serde::{Deserialize, Serialize};

use crate::engine::part::{Part, Size};
use crate::ir::{IdVec, MeasureId, Program};
use crate::world::{Roots, Show, World};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Measurements(IdVec<MeasureId, Vec<f64>>);

impl Measurements {
    pub fn new(program: &Program) -> Measurements {
        Measurements(program.measures.iter().map(|_| Vec::new()).collect())
    }

    pub fn add(&mut self, measure: MeasureId, values: impl IntoIterator<Item = f64>) {
        self.0[measure].extend(values);
    }

    pub fn of(&self, measure: MeasureId) -> &[f64] {
        self.0.get(measure.0 as usize).map_or(&[], Vec::as_slice)
    }
}

impl Part for Measurements {
    type Saved<'a> = &'a IdVec<MeasureId, Vec<f64>>;

    fn saved(&self) -> Self::Saved<'_> {
        &self.0
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    fn size(&self) -> Size {
        let count: usize = self.0.iter().map(Vec::len).sum();
        Size { measurements: 16 * count as u64, ..Size::default() }
    }
}
