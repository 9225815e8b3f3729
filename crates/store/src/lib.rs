//! Tapline's run journal on SQLite.
