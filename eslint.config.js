import js from "@eslint/js";
import globals from "globals";

export default [
  // Only the page is checked: a virtual environment holds other people's JavaScript.
  { ignores: ["**/*.{js,cjs,mjs}", "!table/**", ".*/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
];
