//! Per language, the vocabulary of its test frameworks.
