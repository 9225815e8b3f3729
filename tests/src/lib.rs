//! Tests across Tapline's layers.
