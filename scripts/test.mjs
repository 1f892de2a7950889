import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { main, ScriptError } from "./lib/commands.mjs";
import { venvEnvironment } from "./lib/jupyter.mjs";
import { setUp } from "./lib/set-up.mjs";
import { parts } from "./lib/test-parts.mjs";

async function runPart(name) {
  console.log(`\n=== ${name}`);
  const folder = mkdtempSync(join(tmpdir(), "hop-inspector-test-"));
  try {
    return await parts[name](folder, {
      ...venvEnvironment(),
      HOP_INSPECTOR_CACHE: join(folder, "cache"),
      HOP_INSPECTOR_CONFIG: join(folder, "choices"),
    });
  } catch (error) {
    console.error(error instanceof ScriptError ? error.message : error);
    return { passed: 0, failed: 1 };
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function runInTurn(names) {
  const results = [];
  for (const name of names) results.push({ name, ...(await runPart(name)) });
  return results;
}

await main(async () => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
  const unknown = names.find((name) => !Object.hasOwn(parts, name));
  if (unknown)
    throw new ScriptError(`There is no part "${unknown}". Choose from: ${Object.keys(parts).join(", ")}.`);

  await setUp().catch((error) => {
    throw new ScriptError(`${error.message}\nThe set-up failed, so no test ran.\n0 passed, 1 failed`);
  });
  // jest takes as long as the other parts together.
  const lanes = [names.filter((name) => name === "jest"), names.filter((name) => name !== "jest")];
  const results = (await Promise.all(lanes.map(runInTurn))).flat();

  console.log();
  for (const { name, passed, failed } of results) {
    console.log(`${name.padEnd(10)} ${failed ? "FAIL" : "ok  "} ${passed}/${passed + failed}`);
  }
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  console.log(`${total("passed")} passed, ${total("failed")} failed`);
  return total("failed") ? 1 : 0;
});
