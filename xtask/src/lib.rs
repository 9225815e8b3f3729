//! Checks, test rigs and benchmarks for Tapline's developers. Run them with `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

pub mod binary;
#[cfg(unix)]
pub mod chaos;
pub mod fuzz;
pub mod tool_reference;
#[cfg(unix)]
pub mod rig;
