//! The runner alone: a store in memory, a small fake phone, and mocks of its ports.
#![cfg(test)]

mod delivery;
mod fakes;
mod flow;
mod gate;
mod kinds;
mod looks;
