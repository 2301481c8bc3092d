//! A team's own structural patterns.
