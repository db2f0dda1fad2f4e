// For .ci/lint, which says in NODE_PATH where ./bootstrap put the packages.
const js = require("@eslint/js");

module.exports = [
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    languageOptions: { ecmaVersion: 2022, sourceType: "commonjs", globals: { process: "readonly" } },
    rules: {
      "curly": "error",
      "eqeqeq": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Text from a profile must never be parsed as markup.
      "no-restricted-properties": ["error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property }))],
    },
  },
  {
    files: ["testsuite/lib/probes.js"],
    languageOptions: {
      sourceType: "script",
      globals: {
        document: "readonly", requestAnimationFrame: "readonly", setTimeout: "readonly", window: "readonly",
      },
    },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
  {
    // The page's scripts are joined, and share their top-level names.  tsc checks those.
    files: ["reporter/html/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
