//! A language for living scenarios.

mod ir;
mod source;
mod space;
mod syntax;
