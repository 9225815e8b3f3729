//! Reads [Maestro](https://github.com/mobile-dev-inc/Maestro) flows into Tapline workflows.
//!
//! [`Flow::read`] turns a flow, with its subflows and scripts, into one ordinary workflow. Nothing
//! else in Tapline knows of YAML, so a flow has the same interpreter, policy and journal as any
//! other workflow. Reading never fails: a [`Flow`] holds every mistake with its place in the YAML,
//! and gives a workflow only if none of them is an error.
//!
//! ```
//! use std::path::Path;
//! use tapline_maestro::{Flow, Settings};
//!
//! let text = "appId: org.example.notes\n---\n- tapOn: New note\n- inputTxt: Milk\n";
//! let flow = Flow::read(Path::new("note.yaml"), text.as_bytes(), &Settings::default());
//!
//! let mistake = &flow.reports()[0].diagnostics()[0].clone();
//! assert_eq!((mistake.line, mistake.column), (4, 3));
//! assert_eq!(mistake.help.as_deref(), Some("did you mean `inputText`?"));
//! assert!(flow.workflow().is_none());
//! ```
//!
//! A step's id is the place of its command, such as `login.yaml:12`, so a failure points into the
//! YAML wherever the workflow goes. [`Header`] and [`Config`] read what a suite selects flows by.
//! There is no I/O here: other files come through [`Settings::files`].

mod config;
mod fault;
mod flow;
mod header;
mod javascript;
mod lower;
mod options;
mod slips;
mod sources;
mod text;
mod yaml;

pub use config::{CONFIG_NAMES, Config, is_config, is_yaml};
pub use flow::{DEVICE_PARAMETER, Flow, Settings, is_bookkeeping, parameter_name};
pub use header::Header;
pub use tapline_model as model;
pub use tapline_schema as schema;
pub use tapline_schema::FileError;
