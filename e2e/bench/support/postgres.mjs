import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";

const INSTALLED = "/usr/lib/postgresql";

/** A new server on loopback with its default settings, or nothing if none is installed. */
export async function localPostgres() {
  const [version] = existsSync(INSTALLED) ? readdirSync(INSTALLED) : [];
  if (!version) return undefined;
  const folder = mkdtempSync(join(tmpdir(), "hop-inspector-bench-db-"));
  const id = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  const user = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program, ...args) =>
    execFileSync(join(INSTALLED, version, "bin", program), ["-D", "data", ...args], {
      ...user,
      cwd: folder,
      stdio: "ignore",
    });
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  probe.close();
  run("initdb", "-U", "hop", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync");
  run("pg_ctl", "-w", "-l", "log", "-o", `-p ${port} -h 127.0.0.1 -k ${folder}`, "start");
  const client = new pg.Client({ host: "127.0.0.1", port, user: "hop", database: "postgres" });
  await client.connect();
  return {
    rdbms: {
      pluginId: "POSTGRESQL",
      accessType: 0,
      hostname: "127.0.0.1",
      port: String(port),
      databaseName: "postgres",
      username: "hop",
    },
    query: (sql) => client.query(sql),
    async stop() {
      await client.end();
      run("pg_ctl", "-m", "immediate", "stop");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
