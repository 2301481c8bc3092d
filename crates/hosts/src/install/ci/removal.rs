//! Takes out the CI job that `init` wrote, and none that a person wrote or edited.

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::job::is_as_written;
use super::{Editor, Service, read};

/// The digests of the jobs that earlier releases wrote.
const RELEASED: [u64; 2] = [0x49f51c2a6d0c0d5c, 0x6306b4d5e57df37e];

impl Service {
    pub fn uninstall(self, editor: &mut Editor) -> Result<()> {
        let path = self.job_path();
        let Some(text) = read(&editor.root.join(path))? else {
            return Ok(());
        };
        if !is_as_written(self, &text) && !RELEASED.contains(&digest(&text)) {
            editor.advise(format!("{path} stays, as it is not what `init` wrote."));
            return Ok(());
        }
        if self == Self::GitLab {
            editor.advise(format!("Take {path} out of `include` in .gitlab-ci.yml."));
        }
        editor.remove(path)
    }
}

/// The same for any line ends.
fn digest(text: &str) -> u64 {
    xxh3_64(text.replace('\r', "").as_bytes())
}
