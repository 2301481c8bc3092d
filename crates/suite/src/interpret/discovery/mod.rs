//! Which tests a file has, and running each as its runner would.

pub mod by_call;
pub mod by_name;
pub mod file;
pub mod identity;
pub mod layout;
pub mod plan;
pub mod rows;
pub mod run;
pub mod wrapped;
