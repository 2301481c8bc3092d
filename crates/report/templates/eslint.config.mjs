import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["audit/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["tests/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
