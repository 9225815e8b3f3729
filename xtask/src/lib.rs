//! Checks, test rigs and benchmarks for Tapline's developers. Run them with `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

#[cfg(unix)]
pub mod bench;
pub mod binary;
#[cfg(unix)]
pub mod chaos;
#[cfg(unix)]
pub mod e2e;
pub mod eval;
#[cfg(unix)]
pub mod fleet;
pub mod fuzz;
pub mod mcp;
pub mod layers;
#[cfg(unix)]
pub mod limits;
#[cfg(unix)]
pub mod package;
#[cfg(unix)]
pub mod peers;
#[cfg(unix)]
pub mod recorded;
pub mod tool_reference;
#[cfg(unix)]
pub mod rig;
#[cfg(unix)]
mod python;
#[cfg(unix)]
mod suite;
#[cfg(unix)]
mod user;
