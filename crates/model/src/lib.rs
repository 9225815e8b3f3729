//! Tapline's workflows, runs, tool catalog and ports, as plain data.
