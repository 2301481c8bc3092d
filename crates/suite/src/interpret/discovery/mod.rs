//! Which tests a file has, and running each as its runner would.

mod body;
pub mod by_call;
pub mod by_name;
mod entries;
pub mod file;
mod hooks;
pub mod identity;
pub mod layout;
mod left_out;
pub mod names;
pub mod plan;
mod prepared;
pub mod rows;
pub mod run;
pub mod spelling;
pub mod wrapped;
