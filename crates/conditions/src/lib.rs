//! Evaluates workflow conditions and expected states against a screen.
