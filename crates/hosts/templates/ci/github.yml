# The sprag gate. Make the job `sprag` a required check of the default branch.
#
# `pull_request_target` takes this file from the default branch, so a pull request cannot edit or
# drop its own check. That is safe only while no step runs anything from the checkout: sprag
# reads the code and no more. Add no build or test step here.
#
# GitHub blocks that event in a public repository until an admin allows it, so `pull_request` is
# here too. Where `pull_request_target` does run, you can delete `pull_request`.
name: sprag

# A later run on the same commit finds the one that a label started by this name.
run-name: "${{ github.event.action || github.event_name }} ${{ github.event.label.name || github.ref_name }} (${{ github.event.number || github.sha }})"

on:
  # A check belongs to the commit, so a run against a laxer branch would pass it here too.
  pull_request_target:
    branches: ["main"]
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  pull_request:
    branches: ["main"]
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
  push:
    branches: ["main"]

permissions:
  actions: read
  contents: read
  pull-requests: read

jobs:
  sprag:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      # A git repository and a commit in it, as URL#COMMIT.
      SPRAG_SOURCE: ""
    steps:
      - uses: actions/cache@v5
        with:
          path: ${{ runner.temp }}/sprag
          key: sprag-${{ runner.os }}-${{ runner.arch }}-${{ env.SPRAG_SOURCE }}

      # Before the checkout, so that no file of the change has a say in what is installed.
      - name: Install sprag
        shell: bash
        run: |
          : "${SPRAG_SOURCE:?must name where sprag comes from, in this workflow}"
          [ -x "$RUNNER_TEMP/sprag/bin/sprag" ] || cargo install --locked --root "$RUNNER_TEMP/sprag" \
            --git "${SPRAG_SOURCE%#*}" --rev "${SPRAG_SOURCE#*#}" sprag
          echo "$RUNNER_TEMP/sprag/bin" >> "$GITHUB_PATH"

      # A word counts if a person with write access gave it for this very commit. The label
      # `sprag-approved` or an approving review counts the new waivers. Only the label
      # `sprag-override` lets the change through with none.
      - name: Find a maintainer's word
        id: approval
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          api() { gh api --paginate "repos/$GITHUB_REPOSITORY/$1"; }
          event() { jq -r "$@" "$GITHUB_EVENT_PATH"; }
          field() { jq -r "$@" <<< "$pull"; }

          # The pull requests of this run, one on each line. A queue can merge several in one push.
          pulls() {
            case "$GITHUB_EVENT_NAME" in
              pull_request*) event -c .pull_request ;;
              merge_group)
                api "pulls/$(event '.merge_group.head_ref | capture("/pr-(?<n>[0-9]+)-[0-9a-f]+$").n')" | jq -c .
                ;;
              push)
                for commit in $(event '[.commits[]?.id, env.GITHUB_SHA][-100:] | unique[]'); do
                  api "commits/$commit/pulls" |
                    jq -r --arg commit "$commit" '.[] | select(.merged_at and .merge_commit_sha == $commit).number'
                done | while read -r number; do api "pulls/$number" | jq -c .; done
                ;;
            esac
          }

          last_to_add() {
            api "issues/$(field .number)/events" | jq -rs --arg name "$1" '
              [.[][] | select(.event == "labeled" and .label.name == $name)] | last.actor.login // empty'
          }

          # Who stands behind the label $1.
          labellers() {
            [ "$(field '.labels[].name' | grep -cxF "$1")" != 0 ] || return 0
            if [[ "$GITHUB_EVENT_NAME" != pull_request* ]]; then
              # To be queued or merged, the pull request passed the stricter test below.
              last_to_add "$1"
              field '.merged_by.login // empty'
            elif [ "$(event '.action + " " + .label.name')" = "labeled $1" ]; then
              event .sender.login
            else
              # A label outlives a push, so it counts only if adding it started a run on this head.
              workflow=$(basename "${GITHUB_WORKFLOW_REF%@*}")
              api "actions/workflows/$workflow/runs?event=$GITHUB_EVENT_NAME&head_sha=$(field .head.sha)" |
                jq -r --arg title "labeled $1 ($(field .number))" --arg person "$(last_to_add "$1")" '
                  .workflow_runs[] | select(.display_title == $title and .actor.login == $person) | $person'
            fi
          }

          reviewers() {
            api "pulls/$(field .number)/reviews" | jq -rs --arg head "$(field .head.sha)" '
              [.[][] | select(.user and .state != "COMMENTED")] | group_by(.user.login)[] | last
              | select(.state == "APPROVED" and .commit_id == $head).user.login'
          }

          # Sets the output $1 to the first of the people $2 who has write access.
          name_a_maintainer() {
            while read -r person; do
              # A bot's name ends in [bot].
              [[ "$person" =~ ^[A-Za-z0-9_-]+$ ]] || continue
              case "$(api "collaborators/$person/permission" | jq -r .permission)" in
                admin | write) echo "$1=$person" >> "$GITHUB_OUTPUT"; break ;;
              esac
            done <<< "$2"
          }

          pulls | while read -r pull; do
            name_a_maintainer by "$(labellers sprag-approved; reviewers)"
            name_a_maintainer override "$(labellers sprag-override)"
          done

      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
          # The code of a fork is only read.
          allow-unsafe-pr-checkout: true

      # A push answers for its own commits, so debt that was once let through keeps nothing red.
      - name: Judge the change
        env:
          BASE: ${{ github.base_ref && format('refs/remotes/origin/{0}', github.base_ref) || github.event.merge_group.base_sha || !github.event.created && github.event.before || '' }}
          APPROVED_BY: ${{ steps.approval.outputs.by }}
          OVERRIDE_BY: ${{ steps.approval.outputs.override }}
        run: sprag check --format github ${BASE:+--base "$BASE"} ${APPROVED_BY:+--approved-by "$APPROVED_BY"} ${OVERRIDE_BY:+--override-by "$OVERRIDE_BY"}
