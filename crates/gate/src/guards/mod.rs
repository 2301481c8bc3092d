//! Reads what keeps tests and the gate running: workflows, scripts and settings.
