import { spawn, spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export const inRoot = (...parts) => join(root, ...parts);

/** A failure whose message says everything, so no stack is shown. */
export class ScriptError extends Error {}

/** Runs a program in the project's folder, without a shell, and resolves to its exit code. */
export function exitCodeOf([program, ...args], options = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: root, stdio: "inherit", ...options });
    const terminate = () => {
      child.once("exit", () => process.exit(143));
      child.kill();
    };
    process.once("SIGTERM", terminate);
    child.on("error", (error) => reject(new ScriptError(`Cannot start ${program}: ${error.message}`)));
    child.on("close", (code) => {
      process.off("SIGTERM", terminate);
      resolve(code ?? 1);
    });
  });
}

export async function run(command, options) {
  const code = await exitCodeOf(command, options);
  if (code !== 0) throw new ScriptError(`This failed with exit code ${code}: ${command.join(" ")}`);
}

export function succeeds([program, ...args]) {
  return spawnSync(program, args, { stdio: "ignore" }).status === 0;
}

/** A package's own script. In `node_modules/.bin`, tsc is tslab's older one, and Windows needs a shell. */
export const tool = (script, ...args) => [process.execPath, inRoot("node_modules", script), ...args];

export const tsc = (...args) => tool("typescript/bin/tsc", ...args);

export function npm(...args) {
  const script = process.env.npm_execpath;
  return script ? [process.execPath, script, ...args] : ["npm", ...args];
}

export const isRoot = process.getuid?.() === 0;

/** Runs a script's work, which may resolve to an exit code. */
export async function main(work) {
  try {
    process.exitCode = (await work()) ?? 0;
  } catch (error) {
    console.error(error instanceof ScriptError ? error.message : error);
    process.exitCode = 1;
  }
}
