import js from "@eslint/js";
import globals from "globals";
import { builtinModules } from "node:module";
import tseslint from "typescript-eslint";

/** The folders of kernel-lib/src. Each may import only from those before it. */
const layers = [
  "geometry",
  "values",
  "protocol",
  "columns",
  "system",
  "pipeline",
  "formats",
  "engine",
  "transforms",
  "apache-hop",
  "store",
  "sandbox",
  "query",
  "capture",
  "replay",
  "sharing",
  "jobs",
  "unit-tests",
  "workflows",
  "analysis",
  "executions",
  "session",
  "kernel",
  "cli",
];
/** These also run in the browser. */
const portable = layers.slice(0, 3);

const noNodeApi = { regex: `^(node:|(${builtinModules.join("|")})$)`, message: "This runs in the browser." };

const layerRules = layers.map((layer, position) => {
  const later = layers.slice(position + 1);
  if (position < layers.indexOf("kernel")) later.push("index");
  const patterns = later.length
    ? [{ regex: `^(\\.\\./)+(${later.join("|")})(/|$)`, message: `${layer}/ comes before that folder.` }]
    : [];
  const isPortable = portable.includes(layer);
  return {
    files: [`kernel-lib/src/${layer}/**`],
    rules: {
      "no-restricted-imports": ["error", { patterns: isPortable ? [...patterns, noNodeApi] : patterns }],
      "no-restricted-globals": isPortable ? ["error", "Buffer", "process", "require"] : "off",
    },
  };
});

export default tseslint.config(
  { ignores: ["dist", ".venv", ".cache", "extension/lib", "extension/labextension", "test-results"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["kernel-lib/src/**/*.ts", "extension/src/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreUsingDeclarations: true }],
    },
  },
  ...layerRules,
  {
    files: ["kernel-lib/src/{formats,transforms,workflows}/**"],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        {
          patterns: [
            {
              regex: "^(node:)?fs(/promises)?$",
              allowTypeImports: true,
              allowImportNames: ["mkdtemp", "readSync"],
              message: "Use system/disk.ts, which a sandbox stands in for.",
            },
          ],
        },
      ],
    },
  },
  {
    files: ["extension/src/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            noNodeApi,
            {
              regex: `kernel-lib/src/(?!(${portable.join("|")}|errors|collections)(/|$))`,
              message: "The extension imports only the portable folders.",
            },
          ],
        },
      ],
    },
  },
);
