//! What follows `sprag hook NAME` in the commands that `init` writes, for when sprag cannot run.
//!
//! One line serves sh and PowerShell. To sh, `${ps#'} <#'}` expands to nothing and `#>` starts a
//! comment. To PowerShell, `${ps#'}` is an empty variable and `<# … #>` is a comment. So each
//! shell runs sprag, and then only its own fallback.

/// A hook around a tool ends well whatever happens, since some agents deny the tool on a failure.
const FORGIVING: &str = "; exit 0";
const TOOL_EVENTS: [&str; 6] = [
    "PreToolUse",
    "PostToolUse",
    "BeforeTool",
    "AfterTool",
    "beforeShellExecution",
    "postToolUse",
];

/// Each blocks the first stop of a turn and no later one.
const BLOCKING_ONCE: [&str; 4] = [
    concat!(
        r#" ${ps#'} <#'} || { echo 'The sprag gate could not run. Ask the person to install sprag.' >&2; read -r sent; case $sent in *_active?:true*|*_active?:?true*) exit 1;; esac; exit 2; } #>; "#,
        r#"if (!$?) { [Console]::Error.WriteLine('The sprag gate could not run. Ask the person to install sprag.'); if ([Console]::In.ReadToEnd() -match '_active.: ?true') { exit 1 }; exit 2 }"#,
    ),
    // Gemini CLI forgets that it was blocked once a tool has run, so a file remembers it.
    concat!(
        r#" ${ps#'} <#'} || { echo 'The sprag gate could not run. Ask the person to install sprag.' >&2; read -r sent; case $sent in *_active?:true*|*_active?:?true*) exit 1;; esac; set -C; true >"${TMPDIR-/tmp}/sprag-${GEMINI_SESSION_ID-$$}" || exit 1; exit 2; } #>; "#,
        r#"if (!$?) { [Console]::Error.WriteLine('The sprag gate could not run. Ask the person to install sprag.'); if ([Console]::In.ReadToEnd() -match '_active.: ?true' -or !(New-Item -ErrorAction Ignore ([IO.Path]::GetTempPath() + 'sprag-' + [Environment]::GetEnvironmentVariable('GEMINI_SESSION_ID')))) { exit 1 }; exit 2 }"#,
    ),
    concat!(
        r#" ${ps#'} <#'} || { read -r sent; case $sent in *loop_count?:[1-9]*|*loop_count?:?[1-9]*) exit 1;; esac; echo '{"followup_message": "The sprag gate could not run. Ask the person to install sprag."}'; } #>; "#,
        r#"if (!$?) { if ([Console]::In.ReadToEnd() -match 'loop_count.: ?[1-9]') { exit 1 }; ConvertTo-Json -Compress @{followup_message='The sprag gate could not run. Ask the person to install sprag.'}; exit 0 }"#,
    ),
    concat!(
        r#" ${ps#'} <#'} || { read -r sent; case $sent in *_active?:true*|*_active?:?true*) exit 1;; esac; echo '{"decision": "block", "reason": "The sprag gate could not run. Ask the person to install sprag.", "hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": "The sprag gate could not run. Ask the person to install sprag."}}'; } #>; "#,
        r#"if (!$?) { if ([Console]::In.ReadToEnd() -match '_active.: ?true') { exit 1 }; ConvertTo-Json -Compress @{decision='block'; reason='The sprag gate could not run. Ask the person to install sprag.'; hookSpecificOutput=@{hookEventName='Stop'; decision='block'; reason='The sprag gate could not run. Ask the person to install sprag.'}}; exit 0 }"#,
    ),
];

/// Those of version 0.1, which only sh reads and which block every stop.
const BLOCKING_ALWAYS: [&str; 3] = [
    r#" || { echo 'The sprag gate could not run. Tell the person that sprag must be installed and on PATH.' >&2; exit 2; }"#,
    r#" || echo '{"followup_message": "The sprag gate could not run. Tell the person that sprag must be installed and on PATH."}'"#,
    r#" || echo '{"decision": "block", "reason": "The sprag gate could not run. Tell the person that sprag must be installed and on PATH."}'"#,
];

/// `command` up to an ending that some release wrote for `event`, if it has one. None of them
/// changes the answer of a sprag that runs.
pub fn without_ending<'c>(command: &'c str, event: &str) -> &'c str {
    let forgiving = TOOL_EVENTS.contains(&event).then_some(FORGIVING);
    let endings = BLOCKING_ONCE.into_iter().chain(BLOCKING_ALWAYS);
    let mut starts = (endings.chain(forgiving)).filter_map(|ending| command.strip_suffix(ending));
    starts.next().unwrap_or(command)
}

/// The part of `command` that sh skips and PowerShell runs.
pub fn for_powershell_alone(command: &str) -> Option<&str> {
    Some(command.split_once("#>")?.1)
}
