import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execute, type Rdbms } from "../../../kernel-lib/test/support/databases";
import { homeOf, whyNo } from "../locations/support/servers";
import { installPackages, isRoot } from "./debian-packages";
import { freePort, PASSWORD } from "./loopback";

const PACKAGES = [
  "postgresql",
  "postgresql-postgis",
  "postgresql-postgis-scripts",
  "mariadb-server",
  "openssl",
  "pgbouncer",
];
const MARIADB = "/usr/sbin/mariadbd";
const PGBOUNCER = "/usr/sbin/pgbouncer";

function postgresFolder() {
  const versions = existsSync("/usr/lib/postgresql") ? readdirSync("/usr/lib/postgresql") : [];
  const version = versions.find(
    (name) =>
      existsSync(`/usr/lib/postgresql/${name}/bin/initdb`) &&
      existsSync(`/usr/share/postgresql/${name}/extension/postgis.control`),
  );
  return version && `/usr/lib/postgresql/${version}/bin`;
}

export const whyNoServers =
  postgresFolder() && existsSync(MARIADB) && existsSync(PGBOUNCER) ? undefined : installPackages(PACKAGES);
if (whyNoServers) process.stderr.write(`Skipping the tests on PostgreSQL and MariaDB: ${whyNoServers}.\n`);

export interface Server {
  /** Complete once the server has started. */
  rdbms: Rdbms;
  /** Its self-signed certificate, for the name localhost. */
  certificate: string;
  /** A folder that the server can write to. */
  folder: string;
}

/** Installs MySQL unless it is there, or gives the reason why it cannot. */
export const whyNoMysql = () => whyNoServers ?? whyNo("mysql");

/**
 * Runs PostgreSQL with PostGIS, and MariaDB, on loopback for the tests of one file. On request also MySQL, and
 * PgBouncer with transaction pooling. That has the database "pooled", and "single" for a pool of one process.
 */
export function databaseServers({ withMysql = false, withPgBouncer = false } = {}) {
  const [postgres, mariadb, mysql, pgbouncer] = ["POSTGRESQL", "MARIADB", "MYSQL", "POSTGRESQL"].map(
    (pluginId) => ({ rdbms: { pluginId } }) as Server,
  );
  const servers = { postgres, mariadb, mysql, pgbouncer };
  const running: ChildProcess[] = [];
  if (whyNoServers) return servers;
  beforeAll(() =>
    Promise.all([
      startPostgres(postgres, running).then(
        () => withPgBouncer && startPgBouncer(pgbouncer, postgres, running),
      ),
      startMariaDb(mariadb, running),
      withMysql && startMysql(mysql, running),
    ]),
  );
  afterAll(async () => {
    const live = running.filter(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
    await Promise.all(
      live.map(
        (child) =>
          child.kill(child.spawnfile.endsWith("/postgres") ? "SIGQUIT" : "SIGKILL") && once(child, "exit"),
      ),
    );
    for (const { folder } of Object.values(servers))
      if (folder) rmSync(folder, { recursive: true, force: true });
  });
  return servers;
}

/** Gives the options that start a process as the server's user, if it has one. */
async function prepare(server: Server, account: string | undefined, databaseName: string) {
  const id = (flag: string) => Number(execFileSync("id", [flag, account!]));
  const user = isRoot && account ? { uid: id("-u"), gid: id("-g") } : undefined;
  const folder = mkdtempSync(join(tmpdir(), "hop-inspector-db-"));
  if (user) chownSync(folder, user.uid, user.gid);
  const port = String(await freePort());
  Object.assign(server, { folder, certificate: join(folder, "cert.pem") });
  Object.assign(server.rdbms, {
    hostname: "127.0.0.1",
    port,
    databaseName,
    username: "hop",
    password: PASSWORD,
  });
  const options = { ...user, cwd: folder };
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem";
  await finished(spawn("openssl", request.split(" "), options));
  return { options, folder, port };
}

async function finished(child: ChildProcess) {
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (text) => (log += text));
  const [code] = await once(child, "close");
  if (code !== 0) throw new Error(`${child.spawnfile} failed: ${log}`);
}

async function whenUp({ rdbms }: Server, child: ChildProcess) {
  const ended = finished(child);
  ended.catch(() => undefined);
  for (let attempts = 600; ; attempts--) {
    try {
      return await execute(rdbms);
    } catch (error) {
      if (attempts === 0) throw error;
      await Promise.race([setTimeout(200), ended]);
    }
  }
}

async function startPostgres(server: Server, running: ChildProcess[]) {
  const { options, folder, port } = await prepare(server, "postgres", "postgres");
  writeFileSync(join(folder, "password"), PASSWORD);
  const init = "-D data -U hop --pwfile password -A password -E UTF8 --locale C --no-sync";
  await finished(spawn(`${postgresFolder()}/initdb`, init.split(" "), options));
  const settings = [
    ...["listen_addresses=127.0.0.1", `port=${port}`, "unix_socket_directories=", "fsync=off", "jit=off"],
    ...["ssl=on", `ssl_cert_file=${folder}/cert.pem`, `ssl_key_file=${folder}/key.pem`],
  ];
  const child = spawn(
    `${postgresFolder()}/postgres`,
    ["-D", "data", ...settings.flatMap((setting) => ["-c", setting])],
    options,
  );
  running.push(child);
  server.rdbms.attributes = { "EXTRA_OPTION_POSTGRESQL.sslmode": "disable" };
  await whenUp(server, child);
}

async function startMariaDb(server: Server, running: ChildProcess[]) {
  const { options, folder, port } = await prepare(server, "mysql", "hop");
  const common = [
    "--no-defaults",
    `--datadir=${folder}/data`,
    "--innodb-log-file-size=8M",
    "--innodb-flush-method=nosync",
  ];
  await finished(spawn("mariadb-install-db", [...common, "--skip-test-db", "--skip-name-resolve"], options));
  writeFileSync(
    join(folder, "init.sql"),
    `CREATE DATABASE hop;\nGRANT ALL ON *.* TO hop@'127.0.0.1' IDENTIFIED BY '${PASSWORD}' WITH GRANT OPTION;\n`,
  );
  const settings = [
    ...["--bind-address=127.0.0.1", `--port=${port}`, `--socket=${folder}/socket`, "--skip-name-resolve"],
    ...[`--init-file=${folder}/init.sql`, "--character-set-server=utf8mb4", "--debug-no-sync"],
    ...[`--ssl-cert=${folder}/cert.pem`, `--ssl-key=${folder}/key.pem`],
  ];
  const child = spawn(MARIADB, [...common, ...settings], options);
  running.push(child);
  await whenUp(server, child);
}

async function startMysql(server: Server, running: ChildProcess[]) {
  // It lies in the project's folder, which another user may not be able to read.
  const { options, folder, port } = await prepare(server, undefined, "hop");
  const program = join(homeOf("mysql"), "bin", "mysqld");
  const common = [
    ...["--no-defaults", ...(isRoot ? ["--user=root"] : []), `--datadir=${folder}/data`, "--skip-log-bin"],
    ...["--innodb-redo-log-capacity=8M", "--innodb-flush-method=nosync", "--innodb-doublewrite=off"],
    // MySQL's usual defaults, which this build lacks.
    ...["--character-set-server=utf8mb4", "--collation-server=utf8mb4_0900_ai_ci"],
    ...[`--ssl-cert=${folder}/cert.pem`, `--ssl-key=${folder}/key.pem`, "--auto-generate-certs=off"],
  ];
  await finished(spawn(program, [...common, "--initialize-insecure"], options));
  writeFileSync(
    join(folder, "init.sql"),
    `CREATE DATABASE hop CHARACTER SET utf8mb4;\nCREATE USER hop@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';\nGRANT ALL ON *.* TO hop@'127.0.0.1' WITH GRANT OPTION;\n`,
  );
  const settings = [
    ...["--bind-address=127.0.0.1", `--port=${port}`, `--socket=${folder}/socket`, "--skip-name-resolve"],
    ...[`--init-file=${folder}/init.sql`, "--mysqlx=off", `--secure-file-priv=${folder}`],
  ];
  const child = spawn(program, [...common, ...settings], options);
  running.push(child);
  await whenUp(server, child);
}

async function startPgBouncer(server: Server, postgres: Server, running: ChildProcess[]) {
  const { options, folder, port } = await prepare(server, "postgres", "pooled");
  await execute(postgres.rdbms, "CREATE DATABASE pooled");
  const target = `host=127.0.0.1 port=${postgres.rdbms.port} dbname=pooled`;
  writeFileSync(join(folder, "users"), `"hop" "${PASSWORD}"\n`);
  const lines = [
    ...["[databases]", `pooled = ${target}`, `single = ${target} pool_size=1`, "[pgbouncer]"],
    ...["listen_addr = 127.0.0.1", `listen_port = ${port}`, "unix_socket_dir =", "auth_file = users"],
    // Each transaction gets the process that has waited longest, and so another one than the last.
    ...["pool_mode = transaction", "server_round_robin = 1", "log_connections = 0", "log_disconnections = 0"],
    ...["client_tls_sslmode = allow", "client_tls_cert_file = cert.pem", "client_tls_key_file = key.pem"],
    "ignore_startup_parameters = extra_float_digits, search_path",
  ];
  writeFileSync(join(folder, "pgbouncer.ini"), `${lines.join("\n")}\n`);
  const child = spawn(PGBOUNCER, ["pgbouncer.ini"], options);
  running.push(child);
  await whenUp(server, child);
}
