//! A CI service's template, filled in for one repository.

use anyhow::Result;
use regex::Regex;

use super::{Editor, Service, Source, read};

const NO_SOURCE: &str = "SPRAG_SOURCE: \"\"";
const GITLAB_PIPELINE: &str = ".gitlab-ci.yml";

pub struct Job {
    pub service: Service,
    pub default_branch: String,
    /// Without one the job fails, and says what it needs.
    pub source: Option<Source>,
}

impl Job {
    fn text(&self) -> String {
        let mut text = template(self.service).to_owned();
        if let Some(source) = &self.source {
            text = text.replace(NO_SOURCE, &format!("SPRAG_SOURCE: \"{source}\""));
        }
        let quoted = |name: String| serde_json::Value::from(name).to_string();
        let branch = &self.default_branch;
        // GitHub reads a branch as a pattern.
        let pattern = branch.replace('+', "\\+").replace('!', "\\!");
        text.replace("\"main\"", &quoted(pattern)).replace(
            "\"refs/heads/main\"",
            &quoted(format!("refs/heads/{branch}")),
        )
    }

    /// A job that is there already is the team's, and only gets a source if it has none.
    pub fn install(&self, editor: &mut Editor) -> Result<()> {
        let path = self.service.job_path();
        match (read(&editor.root.join(path))?, &self.source) {
            (None, _) => {
                editor.write(path, &self.text())?;
                self.advise_on_settings(editor);
            }
            (Some(text), Some(source)) if text.contains(NO_SOURCE) => {
                editor.write(
                    path,
                    &text.replace(NO_SOURCE, &format!("SPRAG_SOURCE: \"{source}\"")),
                )?;
            }
            (Some(_), _) => {
                editor.advise(format!("{path} is there already, and stays as it is."));
                return Ok(());
            }
        }
        editor.advise(match &self.source {
            Some(source) => format!("The job builds sprag from {source}."),
            None => "The job fails until it knows where to get sprag: run this again with \
                     `--source URL#COMMIT`."
                .to_owned(),
        });
        Ok(())
    }

    fn advise_on_settings(&self, editor: &mut Editor) {
        let branch = &self.default_branch;
        editor.advise(match self.service {
            Service::GitHub => format!(
                "Make `sprag` a required check of `{branch}`, and create the labels \
                 `sprag-approved` and `sprag-override`."
            ),
            Service::GitLab => format!(
                "Add `include: [local: .gitlab/sprag.yml]` to {GITLAB_PIPELINE}, and list who may \
                 approve a change of `{branch}` in the CI/CD variable SPRAG_APPROVERS."
            ),
        });
        if self.service == Service::GitLab && !editor.root.join(GITLAB_PIPELINE).exists() {
            editor.advise(
                "The job starts no pipeline of its own. If it is to be the only one, also add \
                 `sprag: {stage: test}` there.",
            );
        }
    }
}

fn template(service: Service) -> &'static str {
    match service {
        Service::GitHub => include_str!("../../../templates/ci/github.yml"),
        Service::GitLab => include_str!("../../../templates/ci/gitlab.yml"),
    }
}

/// Whether `text` is this release's job, for any branch and source.
pub(super) fn is_as_written(service: Service, text: &str) -> bool {
    let filled_in = r#"(SPRAG_SOURCE: |branches: \[|compare_to: )"(\\.|[^"\\])*""#;
    let filled_in = Regex::new(filled_in).expect("a valid pattern");
    let blank = |text: &str| filled_in.replace_all(text, "$1").replace('\r', "");
    blank(text) == blank(template(service))
}
