import { spawnSync } from "node:child_process";
import { installPackages } from "./debian-packages";

const whyNoGdal = spawnSync("ogr2ogr", ["--version"]).error ? installPackages(["gdal-bin"]) : undefined;
if (whyNoGdal) process.stderr.write(`Skipping the tests with GDAL: ${whyNoGdal}.\n`);

export const describeWithGdal = whyNoGdal ? describe.skip : describe;

/** Runs one of GDAL's programs, and fails if it reports an error. */
export function gdal(program: string, ...parameters: string[]) {
  const { status, stdout, stderr } = spawnSync(program, parameters, { encoding: "utf8", maxBuffer: 1 << 28 });
  if (status !== 0 || /^ERROR/m.test(stderr)) throw new Error(`${program}: ${stderr}`);
  return { stdout, stderr };
}
