import { EventEmitter } from "node:events";
import fc from "fast-check";
import pg from "pg";
import { parseClock } from "../../../src/formats/database/clock-text";
import { textReader } from "../../../src/formats/database/columns";
import { openCursor, tapRows } from "../../../src/formats/database/postgresql-rows";
import { timeZoneNamed } from "../../../src/values/dates/time-zone";

const integer = (value: number) => Buffer.from(Int32Array.of(value).buffer).reverse();
function message(kind: string, ...parts: Buffer[]) {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.from(kind), integer(body.length + 4), body]);
}
const cell = (text: string | null) =>
  text === null ? integer(-1) : Buffer.concat([integer(Buffer.byteLength(text)), Buffer.from(text)]);
const READY = message("Z", Buffer.from("I"));

test("a cursor's rows and the notices between them do not depend on where the stream is cut", async () => {
  const text = fc.option(fc.string({ unit: fc.constantFrom("D", "T", "é", "\0"), maxLength: 9 }));
  const rows = fc.array(fc.tuple(text, text, fc.boolean()), { maxLength: 8 });
  const property = fc.asyncProperty(rows, fc.integer({ min: 1, max: 40 }), async (rows, size) => {
    const stream = Object.assign(new EventEmitter(), {
      writable: true,
      write() {},
      setNoDelay() {},
      connect() {},
    });
    const client = new pg.Client({ stream: () => stream as never, user: "u", ssl: false });
    const connecting = client.connect();
    stream.emit("data", READY);
    await connecting;
    tapRows(client);
    let notices = 0;
    client.on("notice", () => notices++);
    const reading = (await openCursor(client, "", [])).read(100, 2);
    const answer = Buffer.concat([
      ...[message("1"), message("2"), message("T", Buffer.alloc(2))],
      ...rows.flatMap(([a, b, hasNotice]) => [
        message("D", Buffer.of(0, 2), cell(a), cell(b)),
        ...(hasNotice ? [message("N", Buffer.from("MD\0\0"))] : []),
      ]),
      ...[message("C", Buffer.from("SELECT 0\0")), READY],
    ]);
    for (let at = 0; at < answer.length; at += size) stream.emit("data", answer.subarray(at, at + size));
    const { columns } = await reading;
    expect(columns.map((spans) => spans.texts("utf8"))).toEqual(
      [0, 1].map((at) => rows.map((row) => row[at])),
    );
    expect(notices).toBe(rows.filter((row) => row[2]).length);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the usual spellings of a time are read as all others are", () => {
  const zone = timeZoneNamed("Europe/Zurich");
  const [timestamp, date] = (["Timestamp", "Date"] as const).map((type) =>
    textReader({ name: "", type }, zone),
  );
  const texts = fc
    .tuple(
      fc.date({ min: new Date("1500-01-01"), max: new Date("2100-01-01"), noInvalidDate: true }),
      fc.constantFrom("", ".5", ".000001", ".123456"),
      fc.constantFrom("", "+00", "+02", "-11", "+05:30", "+01 BC"),
    )
    .map(
      ([instant, fraction, offset]) =>
        instant.toISOString().slice(0, 19).replace("T", " ") + fraction + offset,
    );
  const property = fc.property(texts, (text) => {
    expect(timestamp(text)).toEqual(parseClock(text, zone));
    expect(date(text)).toEqual(new Date(parseClock(text, zone).epochMillis));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a day near New Year before the Gregorian calendar is read", () => {
  expect(parseClock("1500-01-03", timeZoneNamed("UTC")).epochMillis).toBe(Date.parse("1500-01-12"));
});
