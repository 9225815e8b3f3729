//! Runs a Tapline skill through a tool executor.
