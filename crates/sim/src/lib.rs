//! A simulated Android phone, and one that plays recorded screens.
