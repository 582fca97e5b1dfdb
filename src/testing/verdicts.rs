//! Says why a condition is false: what `:whynot` would say of it, and what else may be amiss.

use crate::engine::Run;
use crate::ir::{Expr, Program};
use crate::why::{Asking, Inquiry};
use crate::world::Frame;

/// How many aims with no plan are worth reading about.
const MOST_SHOWN: usize = 3;

pub(super) fn explain(
    program: &Program,
    run: &mut Run,
    condition: &Expr,
    frame: &Frame,
) -> Vec<String> {
    let findings = Inquiry::new(program, run, Asking::WhyNot).about_value(condition, frame, None);
    let mut lines: Vec<String> =
        findings.iter().map(|finding| finding.lines().join("\n")).collect();
    let mut impasses = run.impasses(program);
    impasses.retain(|impasse| lines.iter().all(|line| !line.contains(impasse)));
    lines.extend(impasses.into_iter().take(MOST_SHOWN));
    lines
}
