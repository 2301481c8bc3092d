# The sprag gate. Include this file from .gitlab-ci.yml, and require pipelines to succeed.
#
# A merge request runs its own copy of both files. Put them under CODEOWNERS, or keep the pipeline
# in another project, so that it cannot drop its own check.
sprag:
  # Every pipeline has this stage, and GitLab starts none for it alone. So the job joins the
  # project's own pipelines, and never makes one that would decide a merge in their place.
  stage: .post
  needs: []
  image: rust:1.95
  inherit:
    default: false
  variables:
    GIT_DEPTH: "0"
    # A git repository and a commit in it, as URL#COMMIT.
    SPRAG_SOURCE: ""
  rules:
    - if: $CI_COMMIT_TAG
      when: never
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    # A change of waivers waits for a person. To start the job is to approve them, for the users
    # that the project's CI/CD variable SPRAG_APPROVERS lists, with spaces between.
    - changes:
        paths: [".sprag/waivers/*"]
        compare_to: "refs/heads/main"
      when: manual
      allow_failure: false
      variables:
        SPRAG_STARTED_BY_HAND: "yes"
    - when: on_success
  script:
    # Away from the checkout, whose toolchain and package settings must have no say.
    - |
      : "${SPRAG_SOURCE:?must name where sprag comes from, in .gitlab/sprag.yml}"
      env --chdir=/ cargo install --locked --git "${SPRAG_SOURCE%#*}" --rev "${SPRAG_SOURCE#*#}" sprag
    - |
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-refs/remotes/origin/$CI_DEFAULT_BRANCH}}
      by=
      if [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ]; then
        # A pipeline that no push started has forty zeros here.
        case "$CI_COMMIT_BEFORE_SHA" in *[!0]*) base=$CI_COMMIT_BEFORE_SHA ;; esac
        # What reaches a protected branch has passed this job, or was put there by a maintainer.
        if [ "$CI_COMMIT_REF_PROTECTED" = true ]; then by=$GITLAB_USER_LOGIN; fi
      elif [ "$SPRAG_STARTED_BY_HAND" = yes ]; then
        case " $SPRAG_APPROVERS " in *" $GITLAB_USER_LOGIN "*) by=$GITLAB_USER_LOGIN ;; esac
      fi
    # The summary, for the job's log.
    - sprag check --format markdown --base "$base" ${by:+--approved-by "$by"} || true
    - sprag check --format gitlab --base "$base" ${by:+--approved-by "$by"} > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
