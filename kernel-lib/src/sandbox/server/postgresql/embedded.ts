import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, readFile, rename, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Duplex } from "node:stream";
import { AS_TEXT } from "../../../formats/database/postgresql-client";
import { tapRows } from "../../../formats/database/postgresql-rows";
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
  if (isNew) await makeEmptyDatabase(folder, facts, context);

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
    tapRows(client);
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

/** That takes seconds, so a copy of it waits among the kept sandboxes, and gives way like them. */
async function makeEmptyDatabase(
  folder: string,
  { locale, extensions }: ServerFacts,
  context: CopyContext,
): Promise<void> {
  const postgis = extensions.filter(({ name }) => name === "postgis");
  const recipe = {
    extensions: postgis.map(({ name }) => name),
    locale: localeArguments(locale),
    sql: [PREPARATION, ...postgis.map(createExtension), "VACUUM FREEZE"],
  };
  const manifest = await readFile(join(dirname(require.resolve("@electric-sql/pglite")), "../package.json"));
  const name = createHash("sha256").update(manifest).update(JSON.stringify(recipe)).digest("hex");
  const kept = join(context.shelf, `postgresql-${name.slice(0, 32)}`);
  try {
    await cp(kept, folder, { recursive: true });
    // This also fails if it was taken away in the middle.
    return await utimes(kept, new Date(), new Date());
  } catch {
    await removeFolder(folder);
  }

  const tell = (): void => context.progress("Preparing the embedded PostgreSQL for its first use");
  const telling = setInterval(tell, 1000);
  tell();
  const server = newServer();
  const kill = (): void => void server.stop();
  context.signal.addEventListener("abort", kill);
  try {
    await server.call("start", { ...recipe, folder }, context);
    for (const sql of recipe.sql) await server.call("run", sql, context);
    await server.call("stop", undefined as never, context);
  } finally {
    clearInterval(telling);
    context.signal.removeEventListener("abort", kill);
    await server.stop();
  }
  // The two template databases are most of its files.
  for (const oid of ["1", "4"]) await removeFolder(join(folder, "base", oid));
  await using spare = await temporaryFolder(context.folder, "empty");
  await cp(folder, spare.path, { recursive: true });
  await mkdir(context.shelf, { recursive: true, mode: PRIVATE_FOLDER });
  // Another notebook may have been quicker.
  await rename(spare.path, kept).catch(() => undefined);
}

/** PGlite has no language's own rules. ICU's general ones come nearest, and are those of English, German and French. */
function localeArguments(database: ServerFacts["locale"]): string[] {
  const own = database.datlocprovider === "c" ? undefined : (database.datlocale ?? database.daticulocale);
  const [order, letters] = [own ?? database.datcollate ?? "C", own ?? database.datctype ?? "C"];
  if (/^(C|POSIX|PG_UNICODE_FAST)\b/.test(order))
    return ["--lc-collate=C", `--lc-ctype=${/^(C|POSIX)$/.test(letters) ? "C" : "C.UTF-8"}`];
  return ["--locale-provider=icu", `--icu-locale=und${/-u-.*/.exec(order)?.[0] ?? ""}`];
}
