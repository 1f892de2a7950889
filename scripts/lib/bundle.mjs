import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { inRoot } from "./commands.mjs";

/** Every command waits for these to start, and Node takes longer to find a thousand files than to run them. */
const ENTRIES = [
  "cli/main",
  "transforms/steps/helper-thread",
  ...["run", "query", "analysis", "project"].map((role) => `session/workers/${role}-worker`),
];

/** Each module keeps the folder that it has in `dist/`, where it finds the scripts of other processes. */
function ownFolders(entryFolder) {
  const load = ({ path }) => {
    const folder = `require("node:path").join(__dirname, ${JSON.stringify(relative(entryFolder, dirname(path)))})`;
    return { contents: readFileSync(path, "utf8").replace(/\b__dirname\b(?!:)/g, folder), loader: "ts" };
  };
  // A table stays a file of its own, which is read only if it is needed.
  const table = ({ path, resolveDir }) => ({
    path: `./${relative(entryFolder, join(resolveDir, path)).replaceAll("\\", "/")}`,
    external: true,
  });
  function setup(build) {
    build.onLoad({ filter: /\.ts$/ }, load);
    build.onResolve({ filter: /-table\.json$/ }, table);
  }
  return { name: "own-folders", setup };
}

/** Replaces the compiler's output for each entry by one file with all of our code that it needs. */
export async function bundleEntries() {
  const { build } = await import("esbuild");
  for (const entry of ENTRIES) {
    const source = inRoot(join("kernel-lib", "src", `${entry}.ts`));
    await build({
      entryPoints: [source],
      outfile: inRoot(join("dist", `${entry}.js`)),
      ...{
        bundle: true,
        packages: "external",
        platform: "node",
        format: "cjs",
        target: "node20",
        logLevel: "error",
      },
      plugins: [ownFolders(dirname(source))],
    });
  }
}
