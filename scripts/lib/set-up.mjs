import { compile } from "./compile.mjs";
import { installPythonPackages, register } from "./jupyter.mjs";
import { installPackages } from "./packages.mjs";

export async function setUp() {
  await installPackages();
  await compile();
  await installPythonPackages("requirements.txt");
  await register();
}
