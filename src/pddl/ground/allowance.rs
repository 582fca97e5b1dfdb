//! The limits on grounding, which can be exponential in the size of the files.

use crate::source::{Code, Diagnostic, Span};

/// The most ground atoms and actions together.
const MAX_TUPLES: usize = 5_000_000;

/// The most bindings tried and literals visited.
const MAX_STEPS: usize = 300_000_000;

// What things come to take, in the grounder and the planner together.
const TUPLE_BYTES: usize = 100;
pub(super) const OPERATOR_BYTES: usize = 450;
pub(super) const EFFECT_BYTES: usize = 220;
pub(super) const LITERAL_BYTES: usize = 90;

pub(super) struct Allowance {
    max_bytes: usize,
    bytes: usize,
    steps: usize,
    tuples: usize,
    /// The action or goal at work, which a refusal points at.
    pub culprit: Span,
}

impl Allowance {
    pub fn new(max_bytes: usize, culprit: Span) -> Allowance {
        Allowance { max_bytes, bytes: 0, steps: 0, tuples: 0, culprit }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn work(&mut self, steps: usize) -> Result<(), Diagnostic> {
        self.steps += steps;
        if self.steps > MAX_STEPS {
            return Err(self.refusal(format!("takes more than {MAX_STEPS} steps")));
        }
        Ok(())
    }

    pub fn keep(&mut self, bytes: usize) -> Result<(), Diagnostic> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > self.max_bytes {
            let refusal = self.refusal(format!("needs more than {} MB", self.max_bytes >> 20));
            return Err(refusal.with_help("raise the limit with `--memory`"));
        }
        Ok(())
    }

    /// Counts a tuple of `length` numbers, which stands in `indexes` indexes.
    pub fn keep_tuple(&mut self, length: usize, indexes: usize) -> Result<(), Diagnostic> {
        self.tuples += 1;
        if self.tuples > MAX_TUPLES {
            return Err(self.refusal(format!("gives more than {MAX_TUPLES} atoms and actions")));
        }
        self.keep(TUPLE_BYTES + (length + 4 * indexes) * size_of::<u32>())
    }

    #[cold]
    fn refusal(&self, excess: String) -> Diagnostic {
        let message = format!("the task is too large: grounding it {excess}");
        Diagnostic::error(Code::PDDL_TOO_LARGE, self.culprit, message)
            .with_label("the limit was reached here")
            .with_help("give variables narrower types, or split an action with many parameters")
    }
}
