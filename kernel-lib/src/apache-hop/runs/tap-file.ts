import { open } from "node:fs/promises";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { cubeBatches } from "../../formats/hop-rows/cube-file";
import { errorCode } from "../../system/file-errors";
import type { Field, ValueEnvironment } from "../../values/field";
import type { Table } from "../../values/value";

const READ_BYTES = 32 * 1024;
const WAIT_MILLISECONDS = 20;
const EMPTY_GZIP_BYTES = 20;

export interface TapReading {
  readonly environment: ValueEnvironment;
  readonly lazyEncoding?: string;
  /** Whether Hop may still add to the file. */
  mayGrow(): boolean;
}

/** The rows of a tap's file, while Hop writes it. It ends when Hop closes the file, and fails if Hop never does. */
export async function* tapBatches(path: string, reading: TapReading): AsyncGenerator<Table> {
  const { environment, lazyEncoding, mayGrow } = reading;
  let fields: Field[] | undefined;
  for await (const batch of cubeBatches(growingGzip(path, mayGrow), environment, lazyEncoding)) {
    fields ??= batch.fields.map((field) => withoutDefaults(field, environment));
    yield { fields, rows: batch.rows };
  }
}

/** Hop writes its JVM's zone and locale into every field. For us, absent means those. */
function withoutDefaults(field: Field, { timeZone, locale }: ValueEnvironment): Field {
  const own = {
    ...field,
    dateTimeZone: field.dateTimeZone === timeZone ? undefined : field.dateTimeZone,
    dateLocale: field.dateLocale?.replaceAll("_", "-") === locale ? undefined : field.dateLocale,
  };
  return JSON.parse(JSON.stringify(own)) as Field;
}

async function* growingGzip(path: string, mayGrow: () => boolean): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: 256 * 1024 });
  const output: Buffer[] = [];
  const ended = finished(gunzip.on("data", (chunk: Buffer) => output.push(chunk)));
  ended.catch(() => {});
  let [position, size, tail] = [0, 0, Buffer.alloc(4)];
  try {
    for (;;) {
      const isLastLook = !mayGrow();
      const bytes = await readAt(path, position);
      if (bytes.length === 0) {
        // A gzip file ends with the size of its content. `ended` then checks its checksum.
        if (isLastLook || (position >= EMPTY_GZIP_BYTES && tail.readUInt32LE() === size % 2 ** 32)) break;
        await sleep(WAIT_MILLISECONDS);
        continue;
      }
      position += bytes.length;
      tail = Buffer.concat([tail, bytes]).subarray(-4);
      await Promise.race([new Promise((written) => gunzip.write(bytes, written)), ended]);
      const chunk = Buffer.concat(output.splice(0));
      size += chunk.length;
      if (chunk.length > 0) yield chunk;
    }
    gunzip.end();
    await ended;
    yield* output;
  } finally {
    gunzip.destroy();
  }
}

/** It opens the file each time, since a network folder shows another machine's writes only then. */
async function readAt(path: string, position: number): Promise<Buffer> {
  const file = await open(path).catch((error: unknown) =>
    errorCode(error) === "ENOENT" ? undefined : Promise.reject(error),
  );
  try {
    const { buffer, bytesRead } =
      (await file?.read(Buffer.allocUnsafe(READ_BYTES), 0, READ_BYTES, position)) ?? {};
    return buffer?.subarray(0, bytesRead) ?? Buffer.alloc(0);
  } finally {
    await file?.close();
  }
}
