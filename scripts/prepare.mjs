// npm runs this before it packs, and in its own clone when it installs from a git URL.
import { realpathSync } from "node:fs";
import { main, root } from "./lib/commands.mjs";
import { compile } from "./lib/compile.mjs";
import { installPackages } from "./lib/packages.mjs";

const { npm_command: command, npm_config_local_prefix: project = root } = process.env;

// It also runs after `npm ci` and before `npx` in the checkout, which must neither build nor fail.
if (["pack", "publish"].includes(command) || realpathSync(project) !== realpathSync(root)) {
  await main(async () => {
    await installPackages();
    await compile();
  });
}
