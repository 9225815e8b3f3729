//! The parts that the report and the inspector share with Studio.

mod search;
mod steps;
pub mod words;

pub use self::search::{Query, searchable};
pub use self::steps::{StepWriter, SuggestedStep, unique_id};
pub use crate::picture::{picture_space, screen_svg};

/// The colours, light and dark, and the styles that every page begins with.
pub const BASE_CSS: &str = include_str!("../assets/base.css");

/// An ES module that searches in a page as [`Query`] does.
pub const SEARCH_JS: &str = include_str!("../assets/search.js");
