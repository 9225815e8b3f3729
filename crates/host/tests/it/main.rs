//! Rows and batches, through the host's public API.
#![cfg(test)]

mod batch;
mod office;
mod phones;
mod rows;
