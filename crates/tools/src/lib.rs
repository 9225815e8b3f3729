//! Tapline's phone tools as pure state machines.
