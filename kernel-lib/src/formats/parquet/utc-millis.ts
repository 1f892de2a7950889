import { InspectorError } from "../../errors";
import { open } from "../../system/disk";

/** In Thrift's compact form: the logical type TIMESTAMP, not adjusted to UTC, in MILLIS. */
const LOCAL_MILLIS = Buffer.from("8c121c1c000000", "hex");
const ADJUSTED_TO_UTC = 0x11;

/** DuckDB writes milliseconds only as local time. This marks the file's `count` such columns as instants. */
export async function markMillisAsUtc(path: string, count: number): Promise<void> {
  await using file = await open(path, "r+");
  const end = (await file.stat()).size - 8;
  const length = (await file.read(Buffer.alloc(4), 0, 4, end)).buffer.readUInt32LE();
  const { buffer: footer } = await file.read(Buffer.alloc(length), 0, length, end - length);
  // The schema comes first in the footer, so no statistics are taken for it.
  for (let column = 0; column < count; column++) {
    const at = footer.indexOf(LOCAL_MILLIS);
    if (at < 0) throw new InspectorError("The Parquet file's times cannot be marked as UTC.");
    footer[at + 1] = ADJUSTED_TO_UTC;
  }
  await file.write(footer, 0, length, end - length);
}
