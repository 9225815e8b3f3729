//! HTML and JUnit reports of Tapline runs.
