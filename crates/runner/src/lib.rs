//! Drives a workflow on a phone without ever repeating an action.
