//! Reads a PDDL domain and problem, and grounds them into a task for the planner.
//!
//! ```text
//! text ─ sexp ─▶ lists ─ read ─▶ Lifted ─ ground ─▶ GroundTask
//! ```

mod ground;
mod lifted;
mod read;
mod sexp;

pub(crate) use ground::GroundTask;

use crate::source::{Code, Diagnostic, FileId, SourceMap};

impl Code {
    pub const PDDL_BRACKETS: Code = Code(901);
    pub const PDDL_MALFORMED: Code = Code(902);
    pub const PDDL_UNSUPPORTED: Code = Code(903);
    pub const PDDL_UNDECLARED: Code = Code(904);
    pub const PDDL_ARITY: Code = Code(905);
    pub const PDDL_CONFLICT: Code = Code(906);
    pub const PDDL_BAD_COST: Code = Code(907);
    pub const PDDL_TOO_LARGE: Code = Code(908);
    pub const PDDL_OTHER_DOMAIN: Code = Code(909);
    pub const PDDL_COST_IGNORED: Code = Code(910);
}

/// Stops at the first error. The task may take up to about `memory` bytes.
pub(crate) fn load(
    sources: &SourceMap,
    domain: FileId,
    problem: FileId,
    memory: usize,
    warnings: &mut Vec<Diagnostic>,
) -> Result<GroundTask, Diagnostic> {
    let domain = sexp::parse(domain, &sources.file(domain).text)?;
    let problem = sexp::parse(problem, &sources.file(problem).text)?;
    let lifted = read::read(&domain, &problem, warnings)?;
    ground::ground(lifted, memory, warnings)
}
