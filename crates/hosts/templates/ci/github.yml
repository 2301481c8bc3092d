# The sprag gate. Make the job `sprag` a required check of the default branch.
#
# `pull_request_target` takes this file from the default branch, so a pull request cannot edit or
# drop its own check. That is safe only while no step runs anything from the checkout: sprag
# reads the code and no more. Add no build or test step here.
name: sprag

on:
  pull_request_target:
    # A check belongs to the commit, so a run against a laxer branch would pass it here too.
    branches: [main, master]
    types: [opened, synchronize, reopened, edited, labeled]
  merge_group:
  push:
    branches: [main, master]

permissions:
  contents: read
  pull-requests: read

jobs:
  sprag:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      # Before the checkout, so that no file of the change has a say in what is installed.
      - name: Install sprag
        run: pipx install --pip-args=--only-binary=sprag-gate sprag-gate==0.1.0

      # New waivers count on the word of a person with write access, given for this very commit:
      # the label `sprag-approved`, in the run that adding it starts, or an approving review.
      - name: Find a maintainer's approval
        id: approval
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          api() { gh api --paginate "repos/$GITHUB_REPOSITORY/$1"; }
          event() { jq -r "$1" "$GITHUB_EVENT_PATH"; }

          case "$GITHUB_EVENT_NAME" in
            pull_request_target)
              pull=$(event .pull_request)
              people=$(event 'select(.action == "labeled" and .label.name == "sprag-approved") | .sender.login')
              ;;
            push)
              # What was approved in a pull request stays approved in the commit that merges it.
              number=$(api "commits/$GITHUB_SHA/pulls" |
                jq -rs 'first(.[][] | select(.merged_at and .merge_commit_sha == env.GITHUB_SHA).number)')
              [ -n "$number" ] || exit 0
              pull=$(api "pulls/$number")
              people=$(jq -r 'select(any(.labels[]; .name == "sprag-approved")).merged_by.login' <<< "$pull")
              ;;
            merge_group)
              number=$(event '.merge_group.head_ref | capture("/pr-(?<n>[0-9]+)-[0-9a-f]+$").n')
              pull=$(api "pulls/$number")
              people=
              ;;
          esac

          reviewers=$(api "pulls/$(jq -r .number <<< "$pull")/reviews" |
            jq -rs --arg head "$(jq -r .head.sha <<< "$pull")" '
              [.[][] | select(.user and .state != "COMMENTED")] | group_by(.user.login)[] | last
              | select(.state == "APPROVED" and .commit_id == $head).user.login')

          while read -r person; do
            # A bot's name ends in [bot].
            [[ "$person" =~ ^[A-Za-z0-9_-]+$ ]] || continue
            case "$(api "collaborators/$person/permission" | jq -r .permission)" in
              admin | write) echo "by=$person" >> "$GITHUB_OUTPUT"; break ;;
            esac
          done <<< "$people"$'\n'"$reviewers"

      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
          # The code of a fork is only read.
          allow-unsafe-pr-checkout: true

      # A push has no BASE: sprag then judges the pushed range, and the tree against its baseline.
      - name: Judge the change
        env:
          BASE: ${{ github.base_ref && format('refs/remotes/origin/{0}', github.base_ref) || github.event.merge_group.base_sha }}
          APPROVED_BY: ${{ steps.approval.outputs.by }}
        run: sprag check --format github ${BASE:+--base "$BASE"} ${APPROVED_BY:+--approved-by "$APPROVED_BY"}
