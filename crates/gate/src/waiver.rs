//! A person's approval of one finding.
