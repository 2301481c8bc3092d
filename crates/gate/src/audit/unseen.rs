//! The code that the gate does not see, so that no pass is taken for more than it is.

use std::sync::Arc;

use serde::Serialize;
use sprag_grammars::unread::Unread;

use crate::{Policy, Side};

#[derive(Default, Serialize)]
pub struct Unseen {
    /// In languages that sprag cannot read.
    pub sources: Vec<UnreadFile>,
    pub tests: Vec<UnreadFile>,
    /// Files of tests that, as sprag reads the configuration, nothing runs.
    pub idle: Vec<IdleFile>,
}

#[derive(Serialize)]
pub struct UnreadFile {
    pub path: Arc<str>,
    pub language: &'static str,
}

#[derive(Serialize)]
pub struct IdleFile {
    pub path: Arc<str>,
    pub reason: String,
}

impl Unseen {
    /// Among the paths that are `wanted` and not excluded.
    pub fn of(side: &Side, policy: &Policy, wanted: impl Fn(&str) -> bool) -> Self {
        let mut unseen = Self::default();
        let paths = side.files.paths().iter();
        for path in paths.filter(|path| wanted(path) && !policy.excludes(path)) {
            if let Some(Unread {
                language,
                looks_like_test,
            }) = Unread::of_path(path)
            {
                let list = if looks_like_test {
                    &mut unseen.tests
                } else {
                    &mut unseen.sources
                };
                list.push(UnreadFile {
                    path: path.clone(),
                    language,
                });
            }
        }
        let idle = side.graph.test_files().idle().into_iter();
        let idle = idle.filter(|it| wanted(&it.path) && !policy.excludes(&it.path));
        unseen.idle = idle
            .map(|it| IdleFile {
                path: it.path,
                reason: it.why,
            })
            .collect();
        unseen
    }
}
