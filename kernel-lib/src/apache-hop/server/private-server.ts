import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InspectorError } from "../../errors";
import { element, toXml } from "../../pipeline/xml-writer";
import { Guard } from "../../system/guard";
import { ownPrefix, PRIVATE_FILE, PRIVATE_FOLDER, removeFolder } from "../../system/private-folder";
import type { CloneObject } from "../clone/clone-metadata";
import type { Launch } from "./launch";
import { lastLines, withoutStackFrames } from "./log-excerpt";
import { HopServer } from "./server-client";
import { sweep } from "./sweep";

const HOST = "127.0.0.1";
const USER = "hop-inspector";

/**
 * The installation as a Hop Server, on loopback and with a random password. Unlike hop-run, a server tells its
 * progress, stops gracefully, and takes one run after another. It ends with its guard.
 */
export class PrivateServer {
  readonly guard = new Guard(withoutStackFrames);
  /** For all that Hop writes about itself. */
  readonly folder: string;
  private readonly started: Promise<HopServer>;
  /** Once it has started or been swept: whether no run has left anything in it. */
  private swept: Promise<boolean>;
  /** The change of its metadata that is under way. */
  private furnishing: Promise<unknown> = Promise.resolve();

  constructor(
    readonly launch: Launch,
    workFolder: string,
  ) {
    this.folder = mkdtempSync(join(workFolder, ownPrefix("hop")));
    this.guard.bequeath({ folders: [this.folder] });
    this.started = this.start();
    this.swept = this.sweep();
  }

  /** Whether it can take another run. A new one takes its first even if it cannot be swept. */
  async isClean(): Promise<boolean> {
    const isThere = (await this.swept) && !this.guard.programEnding && existsSync(this.folder);
    return isThere && (await this.started).answers(AbortSignal.timeout(5000));
  }

  /** Gives it a run's metadata, where child pipelines find it too. */
  async open(metadata: readonly CloneObject[], signal: AbortSignal): Promise<HopServer> {
    const server = await this.started;
    await this.swept;
    signal.throwIfAborted();
    await (this.furnishing = Promise.all(
      metadata.map(({ kind, name, content }) =>
        save(join(this.metadataFolder, kind, `${name}.json`), JSON.stringify(content)),
      ),
    ));
    return server;
  }

  /** Starts to remove what a run has left. Gives whether that worked. */
  tidy(): Promise<boolean> {
    return (this.swept = this.swept.then((wasClean) => wasClean && this.sweep()));
  }

  private get metadataFolder(): string {
    return join(this.folder, "config", "metadata");
  }

  private async sweep(): Promise<boolean> {
    try {
      const server = await this.started;
      await this.furnishing;
      await removeFolder(this.metadataFolder);
      await mkdir(this.metadataFolder, { mode: PRIVATE_FOLDER });
      if (!this.launch.isReusable) return false;
      const isClean = await sweep(server, this.guard, join(this.folder, "properties"));
      // It may quote secrets that the next run does not know, and so could not mask.
      if (isClean) this.guard.output = "";
      return isClean;
    } catch {
      return false;
    }
  }

  private async start(): Promise<HopServer> {
    const { launch, folder, guard } = this;
    const [port, password] = [await freePort(), randomBytes(24).toString("hex")];
    const hop_server = { name: USER, hostname: HOST, port, username: USER, password };
    const [serverFile, optionsFile] = [join(folder, "server.xml"), join(folder, "java-options")];
    await save(
      serverFile,
      toXml(element("hop-server-config", { "hop-server": hop_server, joining: true, max_log_lines: 10_000 })),
    );
    await save(join(folder, "config", "hop-config.json"), JSON.stringify(launch.configuration));
    await mkdir(join(folder, "tmp"), { mode: PRIVATE_FOLDER });
    await save(optionsFile, [...launch.options, ...ownOptions(folder)].map(quoted).join("\n"));
    guard.run({
      command: launch.java,
      words: [`@${optionsFile}`, "-cp", launch.classPath, "org.apache.hop.www.HopServer", serverFile],
      cwd: launch.workingFolder,
      env: launch.environment,
    });
    const fault = (): InspectorError | undefined => {
      if (!guard.programEnding) return undefined;
      const hint = /UnsupportedClassVersion|could not be started/.test(guard.output + guard.programEnding)
        ? " Set HOP_JAVA_HOME to the Java that this Hop needs: 21 from Hop 2.18 on, and 17 before."
        : "";
      const message = `Hop's Java ${guard.programEnding}.${hint}\n${lastLines(guard.output)}`;
      return new InspectorError(message.trim());
    };
    const url = `http://${HOST}:${port}`;
    const server = new HopServer({ label: "Hop", url, user: USER, password, fault });
    while (!(await server.answers(AbortSignal.timeout(10_000)))) {
      const error = fault();
      if (error) throw error;
      await sleep(100);
    }
    return server;
  }
}

export function ownOptions(folder: string): string[] {
  const properties = {
    "java.io.tmpdir": join(folder, "tmp"),
    "spark.sql.warehouse.dir": join(folder, "tmp", "warehouse"),
    "spark.ui.enabled": "false",
    HOP_CONFIG_FOLDER: join(folder, "config"),
    HOP_AUDIT_FOLDER: join(folder, "audit"),
    HOP_PLATFORM_RUNTIME: "Server",
  };
  return [
    "-XX:-UsePerfData",
    `-XX:ErrorFile=${join(folder, "crash.log")}`,
    ...Object.entries(properties).map(([name, value]) => `-D${name}=${value}`),
  ];
}

export function quoted(option: string): string {
  return `"${option.replace(/["\\]/g, "\\$&")}"`;
}

export async function save(path: string, content: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
  await writeFile(path, content, { mode: PRIVATE_FILE });
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, HOST);
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
