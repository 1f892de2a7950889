import { spawn, type SpawnOptions, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { PASSWORD } from "../../support/loopback";

export const SMALL_JVM = ["-Xmx512m", "-XX:TieredStopAtLevel=1"];

export const homeOf = (name: string) => join(__dirname, "../../../../.cache/servers", name);

const JVMS = "/usr/lib/jvm";
/** A JDK 21 or later. */
export const javaHome = [
  ...[process.env.HOP_JAVA_HOME ?? "", process.env.JAVA_HOME ?? ""],
  ...(existsSync(JVMS) ? readdirSync(JVMS).map((name) => join(JVMS, name)) : []),
].find(
  (home) =>
    existsSync(`${home}/release`) &&
    Number(/JAVA_VERSION="(\d+)/.exec(readFileSync(`${home}/release`, "utf8"))?.[1]) >= 21,
);

export function describeUnless(reason: string | undefined, title: string, body: () => void) {
  if (reason) process.stderr.write(`Skipping the tests on ${title}: ${reason}.\n`);
  (reason ? describe.skip : describe)(title, body);
}

/** For a server that is slow, or must be built by hand. */
export function unlessAskedFor(name: string) {
  const isNamed = process.env.HOP_INSPECTOR_TEST_SERVERS?.split(",").includes(name);
  return isNamed ? undefined : `HOP_INSPECTOR_TEST_SERVERS does not name ${name}`;
}

/** Installs a server unless it is there, or gives the reason why it cannot. */
export function whyNo(name: string, { needsJava = false } = {}) {
  if (needsJava && !javaHome) return "there is no JDK 21 or later";
  const { status, stderr } = spawnSync(process.execPath, [join(__dirname, "install.mjs"), name], {
    encoding: "utf8",
  });
  return status === 0 ? undefined : stderr.trim();
}

/** Starts a server, waits until `probe` succeeds, and gives the way to end it with its children. */
export async function startServer(
  [command, ...words]: string[],
  options: SpawnOptions,
  probe: (output: string) => Promise<unknown>,
) {
  const child = spawn(command, words, { ...options, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (text) => (output += text));
  const closed = once(child, "close");
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const stop = async () => {
    if (isRunning()) process.kill(-child.pid!, "SIGKILL");
    await closed;
  };
  for (const deadline = Date.now() + 180_000; ; await setTimeout(300)) {
    try {
      await probe(output);
      return stop;
    } catch (error) {
      if (isRunning() && Date.now() < deadline) continue;
      await stop();
      throw new Error(`${command} did not start: ${output.slice(-3000)}`, { cause: error });
    }
  }
}

export const prints = (text: string) => async (output: string) => {
  if (!output.includes(text)) throw new Error(`It has not said "${text}".`);
};

/** Runs a server for the tests of the enclosing `describe`. */
export function during(start: () => Promise<() => Promise<void>>) {
  let stop: (() => Promise<void>) | undefined;
  beforeAll(async () => void (stop = await start()));
  afterAll(() => stop?.());
}

export function basic(username: string, password = PASSWORD) {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

export async function fetchJson(url: string, method = "GET", body?: object | string, authorization?: string) {
  const headers = { "content-type": "application/json", ...(authorization && { authorization }) };
  const response = await fetch(url, {
    method,
    headers,
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });
  if (!response.ok) throw new Error(`${method} ${url}: ${response.status} ${await response.text()}`);
  return JSON.parse(await response.text());
}
