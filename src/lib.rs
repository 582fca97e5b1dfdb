//! A language for living scenarios.
