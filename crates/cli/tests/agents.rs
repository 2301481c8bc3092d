//! The agent hooks, requests and approvals.
