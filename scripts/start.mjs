import { existsSync } from "node:fs";
import { exitCodeOf, isRoot, main } from "./lib/commands.mjs";
import { python, venvEnvironment } from "./lib/jupyter.mjs";
import { setUp } from "./lib/set-up.mjs";

/** Jupyter refuses an option that is given twice, so ours give way to the user's. */
function defaultsBeside(args) {
  const sets = (names) => args.some((arg) => new RegExp(`^--(\\w+\\.)?(${names})(=|$)`).test(arg));
  const opensElsewhere = sets("notebook-dir|root_dir|default_url") || args.some((arg) => existsSync(arg));
  return [
    !sets("ip") && "--ip=127.0.0.1",
    isRoot && !sets("allow[-_]root") && "--allow-root",
    !opensElsewhere && "--LabApp.default_url=/lab/tree/notebooks/quickstart.ipynb",
  ].filter(Boolean);
}

await main(async () => {
  await setUp();
  const args = process.argv.slice(2);
  // Ctrl+C reaches Jupyter too, which asks before it stops.
  process.on("SIGINT", () => {});
  return exitCodeOf(python("-m", "jupyterlab", ...defaultsBeside(args), ...args), { env: venvEnvironment() });
});
