//! Runs Tapline jobs on phones across several hosts, on Temporal.
