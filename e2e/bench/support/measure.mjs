import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

/** The resident memory of a process and all below it, in bytes. It needs `ps`. */
async function residentBytes(rootPid) {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid=,rss="]);
  const processes = stdout
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([rootPid]);
  for (const pid of family) for (const [child, parent] of processes) if (parent === pid) family.add(child);
  return processes.reduce((sum, [pid, , kibibytes]) => sum + (family.has(pid) ? kibibytes * 1024 : 0), 0);
}

/** Times `work`, and samples the memory of a process and its children five times a second. */
export async function measure(work, rootPid = process.pid) {
  let peakBytes = 0;
  const sample = async () => {
    const bytes = await residentBytes(rootPid);
    peakBytes = Math.max(peakBytes, bytes);
  };
  const timer = setInterval(sample, 200);
  const started = performance.now();
  try {
    const value = await work();
    const seconds = (performance.now() - started) / 1000;
    await sample();
    return { value, seconds, peakBytes };
  } finally {
    clearInterval(timer);
  }
}

/** Measures a program from its start to its exit. The value is its standard output. */
export function measureCommand(program, args, { env, cwd } = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  return measure(async () => {
    const [[code], output, errors] = await Promise.all([
      once(child, "exit"),
      text(child.stdout),
      text(child.stderr),
    ]);
    if (code !== 0) throw new Error(`${program} ended with ${code}:\n${(output + errors).slice(-4000)}`);
    return output;
  }, child.pid);
}
