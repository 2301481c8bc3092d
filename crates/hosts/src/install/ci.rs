//! The jobs that `init` offers, and the base that a CI service names.

mod job;
mod removal;
mod source;

use std::path::Path;

use serde_json::Value;

pub use self::job::Job;
pub use self::source::Source;
use super::Editor;
use super::editor::{read, real};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Service {
    GitHub,
    GitLab,
}

impl Service {
    pub const ALL: [Self; 2] = [Self::GitHub, Self::GitLab];

    pub fn used_in(root: &Path) -> Option<Self> {
        let traces = [(".gitlab-ci.yml", Self::GitLab), (".github", Self::GitHub)];
        let mut found = traces.iter().filter(|(path, _)| root.join(path).exists());
        found.next().map(|&(_, service)| service)
    }

    pub fn job_path(self) -> &'static str {
        match self {
            Self::GitHub => ".github/workflows/sprag.yml",
            Self::GitLab => ".gitlab/sprag.yml",
        }
    }
}

/// The revisions that may name the base of this CI run, best first. Empty outside CI, and for a
/// run that stands for no change.
pub fn ci_bases(root: &Path, env: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let env = |name: &str| env(name).filter(|value| !value.is_empty());
    // A job may also clone or make other repositories, which its event says nothing about.
    let is_ours =
        |folder| env(folder).is_none_or(|path| real(root).starts_with(real(Path::new(&path))));
    let bases = if env("GITHUB_ACTIONS").is_some() && is_ours("GITHUB_WORKSPACE") {
        github_bases(env)
    } else if env("GITLAB_CI").is_some() && is_ours("CI_PROJECT_DIR") {
        gitlab_bases(env)
    } else {
        Vec::new()
    };
    // A new branch has forty zeros for its old tip.
    let is_real = |base: &String| base.bytes().any(|byte| byte != b'0');
    bases.into_iter().flatten().filter(is_real).collect()
}

fn github_bases(env: impl Fn(&str) -> Option<String>) -> Vec<Option<String>> {
    let file = env("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
    let event: Value = serde_json::from_slice(&file.unwrap_or_default()).unwrap_or_default();
    let field = |pointer| Some(event.pointer(pointer)?.as_str()?.to_owned());
    if env("GITHUB_EVENT_NAME").as_deref() == Some("push") {
        let default = field("/repository/default_branch");
        return pushed(field("/before"), default, env("GITHUB_REF_NAME"));
    }
    // The branch comes first, as the event's commit can be behind it.
    vec![
        env("GITHUB_BASE_REF").map(remote),
        field("/pull_request/base/sha"),
        field("/merge_group/base_sha"),
    ]
}

fn gitlab_bases(env: impl Fn(&str) -> Option<String>) -> Vec<Option<String>> {
    let merge_request = [
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    ];
    match merge_request.into_iter().find_map(&env) {
        Some(base) => vec![Some(base)],
        None => pushed(
            env("CI_COMMIT_BEFORE_SHA"),
            env("CI_DEFAULT_BRANCH"),
            env("CI_COMMIT_BRANCH"),
        ),
    }
}

/// A branch that is new or was rewritten has no old tip, and is judged against the default one.
fn pushed(
    before: Option<String>,
    default: Option<String>,
    branch: Option<String>,
) -> Vec<Option<String>> {
    let other = default.filter(|default| Some(default) != branch.as_ref());
    vec![before, other.map(remote)]
}

fn remote(branch: String) -> String {
    // Spelled in full, since a tag of the short name would win.
    format!("refs/remotes/origin/{branch}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bases(variables: &[(&str, &str)]) -> Vec<String> {
        let find = |name: &str| variables.iter().find(|(key, _)| *key == name);
        ci_bases(Path::new("."), |name| {
            find(name).map(|(_, value)| value.to_string())
        })
    }

    #[test]
    fn gitlab_names_the_base_of_a_merge_request_a_push_and_a_new_branch() {
        let run = |more: &[(&str, &str)]| {
            bases(
                &[
                    &[("GITLAB_CI", "true"), ("CI_DEFAULT_BRANCH", "main")],
                    more,
                ]
                .concat(),
            )
        };
        let unborn = ("CI_COMMIT_BEFORE_SHA", "0000");
        let request = [
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", ""),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", "abc"),
            unborn,
        ];
        assert_eq!(run(&request), ["abc"]);
        let on_main = ("CI_COMMIT_BRANCH", "main");
        assert_eq!(run(&[on_main, ("CI_COMMIT_BEFORE_SHA", "a0")]), ["a0"]);
        assert!(run(&[on_main, unborn]).is_empty());
        let topic = [("CI_COMMIT_BRANCH", "topic"), unborn];
        assert_eq!(run(&topic), ["refs/remotes/origin/main"]);
    }

    #[test]
    fn variables_mean_nothing_outside_ci() {
        assert!(bases(&[("GITHUB_BASE_REF", "main")]).is_empty());
    }
}
