//! Git's configuration, with the part that comes from the environment, which libgit2 leaves out.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::Repo;

/// Names and values from `GIT_CONFIG_COUNT`, then from `git -c`. Later ones win.
static FROM_ENVIRONMENT: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let count = env::var("GIT_CONFIG_COUNT").unwrap_or_default();
    let counted = (0..count.parse().unwrap_or(0u32)).map_while(|at| {
        let part = |part| env::var(format!("GIT_CONFIG_{part}_{at}")).ok();
        part("KEY").zip(part("VALUE"))
    });
    let parameters = env::var("GIT_CONFIG_PARAMETERS").unwrap_or_default();
    let parameters = shlex::split(&parameters).unwrap_or_default();
    let given = parameters.iter().map(|parameter| {
        let (name, value) = parameter.split_once('=').unwrap_or((parameter, "true"));
        (name.to_owned(), value.to_owned())
    });
    counted.chain(given).collect()
});

fn from_environment(name: &str) -> Option<&'static str> {
    let mut settings = FROM_ENVIRONMENT.iter();
    let (_, value) = settings.rfind(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(value)
}

impl Repo {
    /// A value from git's configuration.
    pub fn setting(&self, name: &str) -> Option<String> {
        match from_environment(name) {
            Some(value) => Some(value.to_owned()),
            None => self.library().config().ok()?.get_string(name).ok(),
        }
    }

    pub(crate) fn flag(&self, name: &str) -> Option<bool> {
        match from_environment(name) {
            Some(value) => git2::Config::parse_bool(value).ok(),
            None => self.library().config().ok()?.get_bool(name).ok(),
        }
    }

    /// With a leading `~/` spelled out.
    pub(crate) fn path_setting(&self, name: &str) -> Option<PathBuf> {
        let Some(value) = from_environment(name) else {
            return self.library().config().ok()?.get_path(name).ok();
        };
        match value.strip_prefix("~/") {
            Some(rest) => Some(env::home_dir()?.join(rest)),
            None => Some(value.into()),
        }
    }

    /// Whether git would leave out an untracked file at `path`.
    pub fn ignores(&self, path: &str) -> bool {
        self.library().is_path_ignored(path).unwrap_or(false)
    }
}

/// Whether git spells an accented letter in a file's name as one character, as on macOS.
pub fn composes_names(repo: &Repo) -> bool {
    repo.flag("core.precomposeUnicode") == Some(true)
}
