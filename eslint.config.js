import js from "@eslint/js";
import globals from "globals";

export default [
  // Only our own code is checked: a virtual environment holds other people's JavaScript.
  { ignores: ["**/*.{js,cjs,mjs}", "!table/**", "!examples/**", ".*/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["examples/**"], languageOptions: { globals: globals.node } },
];
