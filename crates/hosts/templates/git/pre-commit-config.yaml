- repo: local
  hooks:
    - id: sprag
      name: sprag
      entry: sprag check --staged
      language: system
      stages: [pre-commit, pre-merge-commit]
      pass_filenames: false
      always_run: true
