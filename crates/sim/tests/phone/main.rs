//! The phones, driven through the `Device` trait as a runner would.
#![cfg(test)]

mod apps;
mod durability;
mod lab;
mod quirks;
mod recorded;
mod user;
