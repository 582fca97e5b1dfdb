//! A language for living scenarios.

mod source;
