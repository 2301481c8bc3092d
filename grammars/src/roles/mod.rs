//! Per language, the part that each kind of node plays in the measures.
