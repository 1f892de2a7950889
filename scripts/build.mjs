import { main } from "./lib/commands.mjs";
import { compile } from "./lib/compile.mjs";
import { installPackages } from "./lib/packages.mjs";

await main(async () => {
  await installPackages();
  await compile();
});
