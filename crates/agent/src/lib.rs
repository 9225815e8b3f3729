//! Reaches a goal on a phone with a language model.
