//! The other files that have been parsed for the sake of their declarations.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sprag_graph::Side;
use sprag_syntax::Tree;

#[derive(Default)]
pub struct Trees(RefCell<FxHashMap<Arc<str>, Option<Arc<Tree>>>>);

impl Trees {
    pub fn get(&self, side: &Side, path: &Arc<str>) -> Option<Arc<Tree>> {
        let mut trees = self.0.borrow_mut();
        trees
            .entry(path.clone())
            .or_insert_with(|| side.files.tree(path))
            .clone()
    }
}
