//! A job's format and its outcome, which need no Temporal.
#![cfg(test)]

mod jobs;
mod outcomes;
