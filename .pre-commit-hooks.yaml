- id: sprag
  name: sprag
  description: Refuse a commit that makes the code worse. Builds sprag with cargo.
  entry: sprag check --staged
  language: rust
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
  pass_filenames: false
  always_run: true

- id: sprag-system
  name: sprag
  description: Refuse a commit that makes the code worse. Uses the sprag on PATH.
  entry: sprag check --staged
  language: system
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
  pass_filenames: false
  always_run: true
