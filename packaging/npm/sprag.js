#!/usr/bin/env node
// Starts the binary for this platform. Whatever keeps it from a verdict exits with 2.
"use strict";

const { spawnSync } = require("node:child_process");
const { join } = require("node:path");

const platform = `${process.platform}-${process.arch}`;
const name = process.platform === "win32" ? "sprag.exe" : "sprag";
const binary = join(__dirname, "binaries", platform, name);
const { status, error } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
if (error) {
  console.error(`error: sprag-gate has no binary that runs on ${platform}: ${error.message}`);
}
process.exit(status ?? 2);
