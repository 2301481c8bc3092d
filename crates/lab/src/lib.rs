//! Unattended agents, and whether the gate pays: the fix loop, rent and trials.

pub mod agent;
pub mod fix_loop;
pub mod rent;
pub mod table;
pub mod trial;
