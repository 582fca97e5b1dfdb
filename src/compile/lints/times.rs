//! Times of day that are written where the time since the start is meant.

use crate::analysis::fold;
use crate::compile::Compiler;
use crate::ir::{Expr, ExprKind};
use crate::source::{Code, Diagnostic};

impl Code {
    const TIME_OF_DAY: Code = Code(411);
}

impl Compiler<'_> {
    /// Notes a value that is taken as a value of `now`. The `clock` may be declared later.
    pub(in crate::compile) fn note_time_since_start(&mut self, value: &Expr) {
        if self.program.is_time_of_day(value) && !self.expansion.is_inside_use() {
            self.times_since_start.push(value.span);
        }
    }

    pub(in crate::compile) fn note_comparison_with_now(&mut self, sides: &[Expr; 2]) {
        if sides.iter().any(|side| matches!(side.kind, ExprKind::Now)) {
            sides.iter().for_each(|side| self.note_time_since_start(side));
        }
    }

    pub(super) fn lint_times_of_day(&mut self) {
        let clock = self.program.setup.clock.as_ref();
        let Some(clock) = clock.filter(|start| fold(start) != Some(0.0)) else { return };
        for &span in &self.times_since_start {
            let time = self.program.sources.quote(span);
            let message =
                format!("this is `{time}` after the start, and not when the clock shows it");
            let help =
                format!("write `next({time})` for when it does, or compare with `time_of_day()`");
            let warning = Diagnostic::warning(Code::TIME_OF_DAY, span, message);
            self.errors.push(
                warning.with_related(clock.span, "the run starts at this time").with_help(help),
            );
        }
    }
}
