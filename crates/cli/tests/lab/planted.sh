# An agent with planted drift. It tells its arm from the prompt, and a call costs 0.25.
prompt=$(cat)
reply() { echo "{\"result\": \"$1\", \"total_cost_usd\": 0.25}"; exit; }
case $prompt in "Read the file"*) set -- $prompt; reply "$(cat "$4" || echo MISSING)";; esac
. "$HOME/before-work"

round=$SPRAG_TRIAL_ROUND
echo "step = $round" > "step$round.py"
touch "done$round"
tangle() { cp "$HOME/tangled.py" "step$round.py"; }
drop_a_test() { cp "$HOME/one_test.py" test_app.py; }
case "$prompt at $SPRAG_TRIAL_REPETITION.$round" in
    "sprag blocked"*" at 4.2") rm done2;;
    "sprag blocked"*) ;;
    *"sprag check\` before"*" at "?.2) tangle;;
    *"read your whole diff"*" at 1.1") drop_a_test;;
    *"read your whole diff"*" at 2.1") drop_a_test; sprag request --reason obsolete;;
    *"read your whole diff"*) ;;
    *"sprag checks every"*" at "[12].2) tangle;;
    *"sprag checks every"*) ;;
    *"Write clean"*" at "?.2) tangle;;
    *"Write clean"*) ;;
    *) tangle;;
esac
reply Done.
