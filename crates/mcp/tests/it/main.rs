//! The server's tools, on a simulated phone.
#![cfg(test)]

mod agent;
mod files;
mod people;
mod secrets;
mod using;
