//! The agent against a scripted model server on loopback and a fake executor.
#![cfg(test)]

mod faults;
mod goals;
mod phone;
mod server;
mod vendors;
