// PGlite, in a process of its own: it computes without a pause, and never gives memory back.
import { type Extension, PGlite, protocol } from "@electric-sql/pglite";
import { messageOf, Refusal } from "../../../errors";
import { serve } from "../../../system/worker-port";

/** Without a checkpointer, the write-ahead log would grow for ever. */
const CHECKPOINT_MILLIS = 5000;
const SETTINGS = ["wal_level=minimal", "max_wal_senders=0", "full_page_writes=off", "work_mem=32MB"];
const IDLE = Buffer.from("Z\0\0\0\x05I");

let database: PGlite;
let checkpointed = Date.now();

/** PostGIS is under the GPL, and is loaded only for a database that has it. */
async function extensionNamed(name: string): Promise<[string, Extension]> {
  const key = name.replace("-", "_");
  const path = name === "postgis" ? "@electric-sql/pglite-postgis" : `@electric-sql/pglite/contrib/${key}`;
  const module = (await import(path).catch((error: unknown) => {
    throw new Refusal(`The extension ${name} needs the package ${path}: ${messageOf(error)}`);
  })) as Record<string, Extension>;
  return [key, module[key]];
}

const service = {
  /** `locale` has the arguments for initdb, which runs if the folder is new. */
  async start(params: { folder: string; extensions: readonly string[]; locale?: string[] }): Promise<void> {
    database = await PGlite.create(params.folder, {
      extensions: Object.fromEntries(await Promise.all(params.extensions.map(extensionNamed))),
      initDbStartParams: ["--wal-segsize=4", ...(params.locale ?? [])],
      startParams: [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ["-c", setting])],
    });
  },

  async run(sql: string): Promise<void> {
    await database.exec(sql);
  },

  /** Takes whole messages of PostgreSQL's protocol, and gives the answers. */
  async exchange(messages: Uint8Array): Promise<Uint8Array> {
    const answer = await answerTo(messages);
    if (Date.now() - checkpointed > CHECKPOINT_MILLIS && answer.subarray(-IDLE.length).equals(IDLE)) {
      await answerTo(protocol.serialize.query("SET LOCAL ROLE NONE; CHECKPOINT"));
      checkpointed = Date.now();
    }
    return answer;
  },

  stop: (): Promise<void> => database.close(),
};

async function answerTo(messages: Uint8Array): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  const onRawData = (bytes: Uint8Array): unknown => parts.push(bytes.slice());
  await database.execProtocolRawStream(messages, { syncToFs: false, onRawData });
  return Buffer.concat(parts);
}

export type EmbeddedService = typeof service;

serve(service);
