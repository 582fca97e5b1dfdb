//! A language for living scenarios.

mod compile;
mod ir;
mod pddl;
mod plan;
mod source;
mod space;
mod syntax;
mod world;
