//! Decides whether a phone action is allowed, and redacts screens.
