//! The comparison that every door calls.
