//! The real binary, as a user meets it.
#![cfg(test)]

mod approvals;
mod batch;
mod bills;
mod desk;
mod events;
mod files;
mod flow_slips;
mod flows;
#[cfg(feature = "agent")]
mod goals;
#[cfg(feature = "http")]
mod http;
mod junit;
mod loopholes;
mod manual;
mod mcp;
#[cfg(feature = "agent")]
mod model;
#[cfg(feature = "http")]
mod notify;
mod outputs;
mod people;
#[cfg(feature = "agent")]
mod planner;
mod processes;
mod released;
mod reruns;
mod restores;
mod results;
mod row_shapes;
mod rows;
mod runs;
mod scripts;
mod secrets;
#[cfg(feature = "http")]
mod server;
mod several;
mod spreadsheets;
mod stores;
mod studio;
mod suites;
mod truth;
#[cfg(feature = "agent")]
mod vision;
