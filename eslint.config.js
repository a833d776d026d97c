import js from "@eslint/js";
import globals from "globals";

export default [
  // Only our own code is checked: a virtual environment holds other people's JavaScript.
  { ignores: ["**/*.{js,cjs,mjs}", "!table/**", "!examples/**", ".*/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  {
    // The type checker's ES2023 has these, and the oldest browser that the manual promises does not.
    files: ["table/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...["toSorted", "toReversed", "toSpliced", "with"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["examples/**"], languageOptions: { globals: globals.node } },
];
