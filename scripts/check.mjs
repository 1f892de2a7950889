import { exitCodeOf, main, tool, tsc } from "./lib/commands.mjs";
import { installPackages } from "./lib/packages.mjs";

const checks = {
  lint: [
    tool("eslint/bin/eslint.js", "--max-warnings=0", "."),
    tool("prettier/bin/prettier.cjs", "--check", "."),
  ],
  types: ["tsconfig.json", "extension/tsconfig.json"].map((project) =>
    tsc("-p", project, "--strict", "--noEmit", "--incremental", "false", "--tsBuildInfoFile", "null"),
  ),
};

await main(async () => {
  await installPackages();
  let failed = false;
  for (const command of checks[process.argv[2]]) failed = (await exitCodeOf(command)) !== 0 || failed;
  return failed ? 1 : 0;
});
