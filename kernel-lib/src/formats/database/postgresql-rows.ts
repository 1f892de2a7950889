// Takes a cursor's rows off the wire as bytes. The driver would make a text of each cell, which takes longer than all else.
import type { Client } from "pg";
import { Spans } from "../../columns/spans";

const [DATA_ROW, ROW_DESCRIPTION] = Buffer.from("DT");
/** A message starts with its kind, and its length without that byte. */
const HEAD_BYTES = 5;

/** Some rows, by column. */
export interface Cells {
  readonly length: number;
  readonly columns: readonly Spans[];
}

export interface RowCursor {
  read(count: number, width: number): Promise<Cells>;
  close(): Promise<void>;
}

/** Stands between a connection and the driver, which gets all messages but the rows that are asked for. */
class Wiretap {
  /** While this is set, rows go here. */
  rows?: Buffer[];
  /** The part of a message's head that the last chunk ended in. */
  private head?: Buffer;
  private leftOfMessage = 0;
  private kind = 0;

  constructor(private readonly parse: (bytes: Buffer) => void) {}

  receive(chunk: Buffer): void {
    const bytes = this.head ? Buffer.concat([this.head, chunk]) : chunk;
    let [start, at] = [0, Math.min(this.leftOfMessage, bytes.length)];
    const passOn = (): void => {
      const piece = bytes.subarray(start, (start = at));
      if (this.rows && this.kind === DATA_ROW) this.rows.push(piece);
      else if (piece.length > 0) this.parse(piece);
    };
    this.leftOfMessage -= at;
    while (at + HEAD_BYTES <= bytes.length) {
      // The description of its rows is what opens a cursor.
      if (this.rows ? bytes[at] !== this.kind : this.kind === ROW_DESCRIPTION) passOn();
      this.kind = bytes[at];
      const end = at + 1 + bytes.readUInt32BE(at + 1);
      at = Math.min(end, bytes.length);
      this.leftOfMessage = end - at;
    }
    passOn();
    this.head = at < bytes.length ? bytes.subarray(at) : undefined;
  }
}

const taps = new WeakMap<Client, Wiretap>();

/** For a client that has just connected. */
export function tapRows(client: Client): void {
  const { stream } = client.connection;
  const [parse] = stream.listeners("data") as ((bytes: Buffer) => void)[];
  const tap = new Wiretap(parse);
  stream.on("data", (chunk: Buffer) => tap.receive(chunk)).off("data", parse);
  taps.set(client, tap);
}

export async function openCursor(
  client: Client,
  text: string,
  values: (string | null)[],
): Promise<RowCursor> {
  const { default: Cursor } = await import("pg-cursor");
  const tap = taps.get(client) as Wiretap;
  const pieces: Buffer[] = [];
  const cursor = new Cursor(text, values);
  // The client may have other queries to finish first.
  const submit = cursor.submit.bind(cursor);
  cursor.submit = (wire) => {
    const open = (): void => void (tap.rows = pieces);
    wire.prependOnceListener("rowDescription", open).prependOnceListener("readyForQuery", () => {
      wire.off("rowDescription", open);
      tap.rows = undefined;
    });
    submit(wire);
  };
  client.query(cursor);
  return {
    read: (count, width) => cursor.read(count).then(() => cellsOf(Buffer.concat(pieces.splice(0)), width)),
    close: () => cursor.close(),
  };
}

/** After its head, a row has the number of its cells, and each cell its length, which is negative for null. */
function cellsOf(bytes: Buffer, width: number): Cells {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at += 1 + view.getUint32(at + 1)) length++;
  const columns = Array.from({ length: width }, () => Spans.bounds(length));
  for (let place = 0, row = 0; place < length; place++, row += 1 + view.getUint32(row + 1)) {
    for (let column = 0, at = row + HEAD_BYTES + 2; column < width; column++) {
      const size = view.getInt32(at);
      at += 4;
      columns[column].starts[place] = size < 0 ? -1 : at;
      columns[column].ends[place] = size < 0 ? -1 : (at += size);
    }
  }
  return { length, columns: columns.map(({ starts, ends }) => new Spans(bytes, starts, ends)) };
}
