//! Checks, test rigs and benchmarks for Tapline's developers. Run them with `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

#[cfg(unix)]
pub mod bench;
pub mod binary;
#[cfg(unix)]
mod browser;
#[cfg(unix)]
pub mod chaos;
#[cfg(unix)]
pub mod compat;
#[cfg(unix)]
pub mod e2e;
pub mod eval;
#[cfg(unix)]
mod files;
#[cfg(unix)]
pub mod fleet;
pub mod fuzz;
pub mod helper;
mod java;
pub mod java_style;
pub mod layers;
#[cfg(unix)]
pub mod limits;
#[cfg(unix)]
pub mod maestro;
pub mod mcp;
#[cfg(unix)]
pub mod package;
#[cfg(unix)]
pub mod pages;
#[cfg(unix)]
pub mod peers;
#[cfg(unix)]
mod process;
mod python;
#[cfg(unix)]
pub mod recorded;
#[cfg(unix)]
pub mod rig;
#[cfg(unix)]
pub mod studio;
#[cfg(unix)]
mod suite;
pub mod tool_reference;
#[cfg(unix)]
mod user;
