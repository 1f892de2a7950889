import { main, root } from "./lib/commands.mjs";
import { compile } from "./lib/compile.mjs";
import { installPackages } from "./lib/packages.mjs";
import { buildWheel } from "./lib/wheel.mjs";

await main(async () => {
  await installPackages();
  await compile();
  await buildWheel(root);
});
