import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { inContext } from "../../errors";
import { createReadStream } from "../../system/disk";
import type { ValueEnvironment } from "../../values/field";
import type { Row, Table } from "../../values/value";
import { DataInput, TruncatedRows } from "./java-data";
import { readRowLayout, type RowLayout } from "./reader";

/** Streams a file of Hop's "Serialize to file". One without rows gives an empty batch, with its fields. */
export async function* readCubeFile(path: string, environment: ValueEnvironment): AsyncGenerator<Table> {
  // The iteration reports what goes wrong.
  const chunks = pipeline(createReadStream(path), createGunzip({ chunkSize: 1024 * 1024 }), () => {});
  try {
    yield* cubeBatches(chunks, environment);
  } catch (error) {
    throw inContext(path, error);
  }
}

/** The same from the file's uncompressed bytes. */
export async function* cubeBatches(
  chunks: AsyncIterable<Buffer>,
  environment: ValueEnvironment,
  lazyEncoding?: string,
): AsyncGenerator<Table> {
  let layout: RowLayout | undefined;
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const input = new DataInput(Buffer.concat([rest, chunk]));
    const rows: Row[] = [];
    let wholeUpTo = 0;
    try {
      layout ??= readRowLayout(input, environment, lazyEncoding);
      for (wholeUpTo = input.position; !input.atEnd; wholeUpTo = input.position)
        rows.push(layout.readRow(input));
    } catch (error) {
      if (!(error instanceof TruncatedRows)) throw error;
    }
    rest = input.bytes.subarray(wholeUpTo);
    if (layout) yield { fields: layout.fields, rows };
  }
  if (!layout || rest.length > 0) throw new TruncatedRows();
}
