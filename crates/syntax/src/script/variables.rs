//! The variables of a shell.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

type Map = BTreeMap<String, String>;

/// Cheap to clone, as each command of a script holds them all and few set one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables(Arc<Map>);

impl Variables {
    /// Takes in all of `later`, whose values win.
    pub fn lay_over(&mut self, later: Self) {
        match self.keys().all(|name| later.contains_key(name)) {
            true => *self = later,
            false => self.extend(Arc::unwrap_or_clone(later.0)),
        }
    }
}

impl Deref for Variables {
    type Target = Map;

    fn deref(&self) -> &Map {
        &self.0
    }
}

impl DerefMut for Variables {
    fn deref_mut(&mut self) -> &mut Map {
        Arc::make_mut(&mut self.0)
    }
}

impl Extend<(String, String)> for Variables {
    fn extend<T: IntoIterator<Item = (String, String)>>(&mut self, settings: T) {
        for (name, value) in settings {
            self.insert(name, value);
        }
    }
}
