import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Duplex } from "node:stream";
import { AS_TEXT } from "../../../formats/database/postgresql-client";
import { userCacheFolder } from "../../../store/cache-settings";
import { PRIVATE_FOLDER, removeFolder, temporaryFolder } from "../../../system/private-folder";
import { Turns } from "../../../system/turns";
import { WorkerProcess } from "../../../system/worker-process";
import type { CopyContext } from "../../server-copy";
import type { EmbeddedService } from "./embedded-process";
import { EXTENSIONS } from "./extensions";
import { createExtension, type Host } from "./host";
import type { ServerFacts } from "./original";
import { OWN_SCHEMA, quoted } from "./sql";

type Server = WorkerProcess<EmbeddedService>;

const TERMINATE = "X".charCodeAt(0);

/** It frees the name "postgres" for the user's role, and the collations' names for nearer ones. */
const PREPARATION = `UPDATE pg_authid SET rolname = '${OWN_SCHEMA}_owner' WHERE oid = 10;
  DELETE FROM pg_collation WHERE collname LIKE 'en\\_US%'`;

export function hasEmbeddedCopy(folder: string): boolean {
  return existsSync(join(folder, "extensions.json"));
}

export async function openEmbedded(facts: ServerFacts, context: CopyContext): Promise<Host> {
  const { signal } = context;
  const [folder, list] = ["data", "extensions.json"].map((name) => join(context.folder, name));
  const role = quoted(facts.user);
  const isNew = !hasEmbeddedCopy(context.folder);
  let extensions = isNew
    ? facts.extensions.map(({ name }) => name).filter((name) => EXTENSIONS.includes(name))
    : (JSON.parse(await readFile(list, "utf8")) as string[]);
  if (isNew) await cp(await preparedFolder(facts, context), folder, { recursive: true });

  const server = newServer();
  const kill = (): void => void server.stop();
  const start = async (): Promise<void> => {
    await server.call("start", { folder, extensions }, { signal });
    await writeFile(list, JSON.stringify(extensions));
  };
  const stop = async (isOrderly: boolean): Promise<void> => {
    if (isOrderly && !signal.aborted) await server.call("stop", undefined as never);
    await server.stop();
  };
  signal.addEventListener("abort", kill);
  try {
    await start();
    if (isNew) await server.call("run", `CREATE ROLE ${role}; ALTER DATABASE postgres OWNER TO ${role}`);
    const { default: pg } = await import("pg");
    const socket = socketTo(server, signal);
    const client = new pg.Client({ stream: () => socket, user: "postgres", ssl: false, types: AS_TEXT });
    await client.on("error", () => undefined).connect();
    return {
      ...{ client, role, isSuperuser: true, isEmbedded: true },
      async provide(wanted) {
        if (wanted.every((name) => extensions.includes(name))) return false;
        extensions = [...new Set([...extensions, ...wanted])];
        await stop(true);
        await start();
        return true;
      },
      cancel: () => Promise.resolve(),
      async close(keep) {
        signal.removeEventListener("abort", kill);
        await stop(keep && !socket.destroyed).finally(() => socket.destroy());
      },
    };
  } catch (error) {
    signal.removeEventListener("abort", kill);
    await stop(false);
    throw error;
  }
}

function newServer(): Server {
  return new WorkerProcess(join(__dirname, "embedded-process.js"), "The sandbox's PostgreSQL");
}

/** What the client writes in one go is sent in one go. */
function socketTo(server: Server, signal: AbortSignal): Duplex {
  const waiting: Buffer[] = [];
  const turns = new Turns();
  const send = async (): Promise<void> => {
    const messages = Buffer.concat(waiting.splice(0));
    if (socket.destroyed || messages[0] === TERMINATE) return;
    signal.throwIfAborted();
    socket.push(await server.call("exchange", messages));
  };
  const socket: Duplex = new Duplex({
    read: () => undefined,
    write(chunk: Buffer, _, done): void {
      if (waiting.push(chunk) === 1) turns.take(send).catch((error: Error) => socket.destroy(error));
      done();
    },
  });
  return Object.assign(socket, {
    setNoDelay: () => undefined,
    connect: () => process.nextTick(() => socket.emit("connect")),
  });
}

/** An empty database takes seconds to make. It holds nothing of a user's, so all cache folders share it. */
async function preparedFolder({ locale, extensions }: ServerFacts, context: CopyContext): Promise<string> {
  const postgis = extensions.filter(({ name }) => name === "postgis");
  const recipe = {
    extensions: postgis.map(({ name }) => name),
    locale: localeArguments(locale),
    sql: [PREPARATION, ...postgis.map(createExtension), "VACUUM FREEZE"],
  };
  const manifest = await readFile(join(dirname(require.resolve("@electric-sql/pglite")), "../package.json"));
  const name = createHash("sha256").update(manifest).update(JSON.stringify(recipe)).digest("hex");
  const parent = join(userCacheFolder(process.env), "hop-inspector-postgresql");
  const prepared = join(parent, name.slice(0, 16));
  if (existsSync(prepared)) return prepared;

  context.progress("Preparing the embedded PostgreSQL, which is needed only once");
  await mkdir(parent, { recursive: true, mode: PRIVATE_FOLDER });
  await using work = await temporaryFolder(parent, "new");
  const folder = join(work.path, "data");
  const server = newServer();
  const kill = (): void => void server.stop();
  context.signal.addEventListener("abort", kill);
  try {
    await server.call("start", { ...recipe, folder }, context);
    for (const sql of recipe.sql) await server.call("run", sql, context);
    await server.call("stop", undefined as never, context);
  } finally {
    context.signal.removeEventListener("abort", kill);
    await server.stop();
  }
  // The two template databases are most of its files.
  for (const oid of ["1", "4"]) await removeFolder(join(folder, "base", oid));
  await rename(folder, prepared).catch((error: unknown) => {
    if (!existsSync(prepared)) throw error;
  });
  return prepared;
}

/** PGlite has no language's own rules. ICU's general ones come nearest, and are those of English, German and French. */
function localeArguments(database: ServerFacts["locale"]): string[] {
  const own = database.datlocprovider === "c" ? undefined : (database.datlocale ?? database.daticulocale);
  const [order, letters] = [own ?? database.datcollate ?? "C", own ?? database.datctype ?? "C"];
  if (/^(C|POSIX|PG_UNICODE_FAST)\b/.test(order))
    return ["--lc-collate=C", `--lc-ctype=${/^(C|POSIX)$/.test(letters) ? "C" : "C.UTF-8"}`];
  return ["--locale-provider=icu", `--icu-locale=und${/-u-.*/.exec(order)?.[0] ?? ""}`];
}
