import { main } from "./lib/commands.mjs";
import { setUp } from "./lib/set-up.mjs";

await main(async () => {
  await setUp();
  console.log("The kernel and the extension are registered in .venv. `npm start` opens JupyterLab.");
});
