//! The variables of a shell.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

type Map = BTreeMap<String, String>;

/// Cheap to clone, as each command of a script holds them all and few set one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variables(Arc<Map>);

impl Variables {
    /// Takes in all of `later`, whose values win.
    pub fn lay_over(&mut self, later: Self) {
        match Arc::ptr_eq(&self.0, &later.0) || self.keys().all(|it| later.contains_key(it)) {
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
