import { once } from "node:events";
import { createConnection, type Socket } from "node:net";
import type { Client, Connection as Wire } from "pg";
import { messageOf, Refusal } from "../../errors";
import type { Connection } from "./dialect";
import { tapRows } from "./postgresql-rows";
import { connectIn, pemOption, tlsModeNamed } from "./tls";

/** Values stay the server's text, so that no digit is lost. */
export const AS_TEXT = { getTypeParser: () => (text: string) => text };

const CANCEL_REQUEST = 80877102;
const CANCEL_TIMEOUT_MILLIS = 2000;

export async function connect(connection: Connection): Promise<Client> {
  const { default: pg } = await import("pg");
  const { host, port, user, database, password, options } = connection;
  const factory = options.get("sslfactory") ?? "";
  if (!/^$|\.(NonValidating|LibPQ|DefaultJavaSSL)Factory$/.test(factory)) {
    throw new Refusal(`The SSL factory ${factory} is not supported.`);
  }
  const wantsTls = /^(true)?$/i.test(options.get("ssl") ?? "false");
  const implied = !wantsTls ? "prefer" : factory.includes("NonValidating") ? "require" : "verify-full";
  const mode = tlsModeNamed(options.get("sslmode") ?? implied);
  const attempt = async (usesTls: boolean): Promise<Client> => {
    const client = new pg.Client({
      ...{ host, port, user, database: database || user, password: () => password, types: AS_TEXT },
      application_name: options.get("applicationname") ?? "Hop Inspector",
      options: options.get("options"),
      connectionTimeoutMillis: 1000 * Number(options.get("connecttimeout") ?? 10),
      ssl: usesTls && {
        rejectUnauthorized: mode.startsWith("verify"),
        ...(mode === "verify-ca" && { checkServerIdentity: () => undefined }),
        ca: pemOption(connection, "sslrootcert"),
        cert: pemOption(connection, "sslcert"),
        key: pemOption(connection, "sslkey"),
        passphrase: options.get("sslpassword"),
      },
    });
    // A lost connection also fails the statement that needs it.
    client.on("error", () => undefined);
    await client.connect().catch(async (error: unknown) => {
      await client.end();
      throw error;
    });
    tapRows(client);
    return client;
  };
  return connectIn(mode, attempt, (error) => /does not support SSL|pg_hba/.test(messageOf(error)));
}

/** What the server, or a pooler in its place, gave the client to cancel with. */
function processOf(client: Client): { processID: number; secretKey: number } {
  return client as Client & { processID: number; secretKey: number };
}

/** A pooler greets its clients with a process id that it has made up. */
export async function isPooled(client: Client): Promise<boolean> {
  const { rows } = await client.query<{ pid: string }>("SELECT pg_backend_pid() AS pid");
  return Number(rows[0].pid) !== processOf(client).processID;
}

/**
 * The protocol's cancel request, which a pooler sends on to the process that serves this client now. It goes
 * to the address in use, since a host name may have several. The server answers by hanging up.
 */
export async function requestCancel(client: Client): Promise<void> {
  const { processID, secretKey } = processOf(client);
  const { remoteAddress, remotePort } = client.connection.stream as Socket;
  if (!remoteAddress || !remotePort) return;
  const request = Buffer.alloc(16);
  [request.length, CANCEL_REQUEST, processID, secretKey].forEach((number, index) =>
    request.writeInt32BE(number, 4 * index),
  );
  const socket = createConnection({
    host: remoteAddress,
    port: remotePort,
    signal: AbortSignal.timeout(CANCEL_TIMEOUT_MILLIS),
  });
  socket.resume().write(request);
  await once(socket, "close");
}

/** Sends the data without waiting to be asked for it, since an embedded server cannot wait for its client. */
export function copyIn(client: Client, sql: string, data: Buffer): Promise<void> {
  return new Promise((succeed, fail) => {
    const ignore = (): void => undefined;
    const request = {
      submit(plain: Wire): void {
        const wire = plain as Wire & { sendCopyFromChunk(data: Buffer): void; endCopyFrom(): void };
        wire.query(sql);
        wire.sendCopyFromChunk(data);
        wire.endCopyFrom();
      },
      handleCopyInResponse: ignore,
      handleCommandComplete: ignore,
      handleReadyForQuery: () => succeed(),
      handleError: fail,
    };
    client.query(request);
  });
}
