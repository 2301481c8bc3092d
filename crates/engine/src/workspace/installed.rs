//! The work tree without the installed packages that git should ignore.

use anyhow::Result;
use sprag_gate::policy::Installed;
use sprag_gate::{Finding, Policy};

use super::{View, Workspace};

impl Workspace {
    /// The work tree, with a finding in place of each folder of packages installed since HEAD.
    pub fn own_work_tree(&self) -> Result<(View, Vec<Finding>)> {
        let tree = self.work_tree()?;
        let head = match self.head_id() {
            Some(_) => self.head()?,
            None => self.empty(),
        };
        let policy = Policy::load(&tree)?.unwrap_or_default();
        let installed = Installed::among(&head.changed_paths(&tree), [&head, &tree], &policy);
        if installed.findings.is_empty() {
            return Ok((tree, Vec::new()));
        }
        tree.check()?;
        Ok((tree.taking(&installed.paths, &head)?, installed.findings))
    }
}
