import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { folderWith, xml } from "../../../kernel-lib/test/support/pipelines";
import { freePort } from "./loopback";
import { hopHome, QUICK_JAVA } from "./real-hop";

export const SERVER_PASSWORD = "canary-server-9q2";

/** A Hop Server on loopback, started by its own launcher, in the zone and locale of our tests. */
export async function hopServer(home = hopHome) {
  const port = await freePort();
  const settings = { name: "test", hostname: "127.0.0.1", port, username: "ops", password: SERVER_PASSWORD };
  const folder = folderWith({
    "server.xml": xml({ "hop-server-config": { "hop-server": settings } }),
    "hop-config.json": JSON.stringify({ projectsConfig: { enabled: false } }),
  });
  const shared = folderWith();
  const get = (servlet: string) =>
    fetch(`http://127.0.0.1:${port}/hop/${servlet}`, {
      headers: { authorization: `Basic ${btoa(`ops:${SERVER_PASSWORD}`)}` },
    }).then((response) => response.text());
  let child: ChildProcess | undefined;
  return {
    port,
    shared,
    async start() {
      const HOP_OPTIONS = `${QUICK_JAVA} -Duser.timezone=Europe/Zurich -Duser.language=en -Duser.country=US`;
      const env = {
        ...process.env,
        HOP_CONFIG_FOLDER: folder,
        HOP_AUDIT_FOLDER: folder,
        HOP_OPTIONS,
        SPARK_LOCAL_IP: "127.0.0.1",
      };
      child = spawn(join(home, "hop-server.sh"), [join(folder, "server.xml")], {
        env,
        detached: true,
        stdio: "ignore",
      });
      while (!(await get("status/?xml=Y").catch(() => "")).includes("<serverstatus>")) {
        if (child.exitCode !== null) throw new Error("The Hop Server did not start.");
        await sleep(100);
      }
    },
    async kill() {
      if (!child) return;
      const exited = once(child, "exit");
      process.kill(-child.pid!, "SIGKILL");
      child = undefined;
      await exited;
    },
    /** The states of the pipelines that it lists. */
    async pipelines() {
      return [...(await get("status/?xml=Y")).matchAll(/<status_desc>([^<]*)/g)].map(([, state]) => state);
    },
    /** A project's files for the run configuration "remote". */
    files(server: object = {}, variables: Record<string, string> = { HOP_INSPECTOR_SHARED_FOLDER: shared }) {
      return {
        "metadata/server/test.json": JSON.stringify({ ...settings, port: String(port), ...server }),
        ...runConfiguration("there", { Local: { rowset_size: "1000" } }),
        ...runConfiguration(
          "remote",
          { Remote: { hop_server: "test", run_config: "there" } },
          {
            configurationVariables: Object.entries(variables).map(([name, value]) => ({ name, value })),
          },
        ),
      };
    },
  };
}

export function runConfiguration(name: string, engineRunConfiguration: object, more: object = {}) {
  return {
    [`metadata/pipeline-run-configuration/${name}.json`]: JSON.stringify({
      name,
      engineRunConfiguration,
      ...more,
    }),
  };
}
