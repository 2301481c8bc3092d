# The sprag gate. Include this file from .gitlab-ci.yml, and require pipelines to succeed.
#
# A merge request runs its own copy of both files. Put them under CODEOWNERS, or keep the pipeline
# in another project, so that it cannot drop its own check.
sprag:
  stage: test
  needs: []
  image: python:3.13
  inherit:
    default: false
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # -I keeps Python from importing anything of the checkout.
    - python -I -m pip install --only-binary=sprag-gate sprag-gate==0.1.0
    # A push has no base: sprag then judges the pushed range, and the tree against its baseline.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - sprag check --format gitlab ${base:+--base "$base"} > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
