//! A language for living scenarios.

mod compile;
mod ir;
mod source;
mod space;
mod syntax;
mod world;
