//! Reads and writes Tapline and TouchPilot workflow files.
