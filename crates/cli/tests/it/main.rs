//! The real binary, as a user meets it.
#![cfg(test)]

mod desk;
mod files;
mod manual;
mod people;
mod processes;
mod runs;
mod stores;
