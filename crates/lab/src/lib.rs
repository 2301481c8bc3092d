//! Unattended agents, and whether the gate pays: the fix loop, rent and trials.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

pub mod agent;
pub mod fix_loop;
pub mod rent;
pub mod table;
pub mod trial;
