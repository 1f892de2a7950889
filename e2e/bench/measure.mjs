import { execFile } from "node:child_process";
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

/** Times `work`, and samples the memory of this process and its children ten times a second. */
export async function measure(work) {
  let peakBytes = 0;
  const sample = async () => (peakBytes = Math.max(peakBytes, await residentBytes(process.pid)));
  const timer = setInterval(sample, 100);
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
