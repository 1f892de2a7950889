import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findPython } from "../../../scripts/lib/jupyter.mjs";

export const GEOPANDAS = ["geopandas==1.2.1", "shapely==2.2.0", "pyarrow==27.0.0"];

/** The Python of a virtual environment with GeoPandas, which is installed into the folder once. */
export function pythonWithGeoPandas(data) {
  const folder = join(data, GEOPANDAS.join("-").replaceAll("==", "-"));
  const python = join(folder, process.platform === "win32" ? "Scripts" : "bin", "python");
  const run = ([program, ...args]) => execFileSync(program, args, { stdio: "pipe" });
  if (existsSync(join(folder, "installed"))) return python;
  run([...findPython(), "-m", "venv", "--clear", folder]);
  run([python, "-m", "pip", "install", ...GEOPANDAS]);
  writeFileSync(join(folder, "installed"), "");
  return python;
}
