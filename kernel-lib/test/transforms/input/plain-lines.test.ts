// A compressed file is read line by line, so it shows what the quick way must give.
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { PlainLines } from "../../../src/transforms/input/text-file/plain-lines";
import { fileLine, inputFields } from "../../support/input-files";
import { runStreams } from "../../support/pipelines";

const PLAIN = {
  String: ["a", "Zürich", " b ", "", '""', '"x;y"', "  ", "\u2003", "-"],
  Integer: ["1", "-20", "", '"3"', "9007199254740993", " 4"],
  Number: ["1.5", "1,234.5", "", "-0", "1e3"],
  BigNumber: ["1.50", "12345678901234567890.1", ""],
  Date: ["2024-02-29", "", "2024-3-31"],
  Boolean: ["Y", "no", "", " "],
};
// prettier-ignore
const ODD = ['"a""b"', 'a"b', '"a', '"a"b', "a\\;b", '"a\\"b"', "a\rb", '"a\nb"', "\n", "\r\n", ";", ";x", "7,5", "x", "\ufffd", "\u00a0"];

const column = fc.record({
  type: fc.constantFrom(...(Object.keys(PLAIN) as (keyof typeof PLAIN)[])),
  trim_type: fc.constantFrom("none", "both", "left"),
  null_string: fc.constantFrom(null, null, null, "-"),
  if_null_value: fc.constantFrom(null, null, null, "1"),
});
const settings = fc.record({
  enclosure: fc.constantFrom('"', '"', ""),
  escapechar: fc.constantFrom("", "", "\\", '"'),
  format: fc.constantFrom("mixed", "DOS", "Unix"),
  encoding: fc.constantFrom("UTF-8", "UTF-8", "windows-1252"),
  header: fc.boolean(),
  noempty: fc.boolean(),
  enclosure_breaks: fc.boolean(),
  error_ignored: fc.constantFrom(true, true, false),
  error_line_skipped: fc.boolean(),
  rownum: fc.boolean(),
  rownumByFile: fc.boolean(),
});
const file = fc.record({
  mark: fc.constantFrom("", "", "\ufeff"),
  picks: fc.array(fc.nat(), { minLength: 50, maxLength: 50 }),
  lines: fc.integer({ min: 0, max: 150 }),
  odd: fc.array(fc.tuple(fc.nat(400), fc.constantFrom(...ODD)), { maxLength: 4 }),
  tail: fc.constantFrom("", "", ";", ";more"),
  end: fc.constantFrom("fitting", "fitting", "\n", "\r\n", "\r"),
  isCut: fc.boolean(),
});

test("plain lines give the rows, notes and errors that they give one by one", async () => {
  const runsOf = jest.spyOn(PlainLines.prototype, "runsOf");
  const columns = fc.array(column, { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    columns,
    settings,
    file,
    fc.boolean(),
    async (columns, settings, file, differs) => {
      const odd = new Map(file.odd);
      const end = file.end !== "fitting" ? file.end : settings.format === "Unix" ? "\n" : "\r\n";
      let cell = 0;
      const line = () =>
        columns
          .map(({ type }) => odd.get(++cell) ?? PLAIN[type][file.picks[cell % 50] % PLAIN[type].length])
          .join(";");
      const text =
        Array.from({ length: file.lines }, () => line() + file.tail).join(end) + (file.isCut ? "" : end);
      const bytes = Buffer.concat([
        Buffer.from(file.mark),
        Buffer.from(text, settings.encoding === "UTF-8" ? "utf8" : "latin1"),
      ]);
      const fields = inputFields(
        ...columns.map(({ type, ...own }, at): [string, object] => [
          `f${at}:${type}`,
          { ...own, format: { Date: "yyyy-MM-dd", Number: "#,##0.#" }[type as string] ?? null },
        ]),
      );
      async function read(compression: string, content: Uint8Array) {
        const Read = {
          ...{ type: "TextFileInput2", separator: ";", ...settings, compression, fields },
          ...{
            files: { file: [fileLine("in"), fileLine("in2")] },
            rownum_field: "n",
            error_count_field: "errors",
          },
        };
        const { streams, notes, error, folder } = await runStreams({ transforms: { Read } }, ["Read"], {
          files: { in: content, in2: content },
          variables: { HOP_EMPTY_STRING_DIFFERS_FROM_NULL: differs ? "Y" : "N" },
        });
        return {
          rows: streams[0].rows,
          said: JSON.stringify([notes, error?.message]).replaceAll(folder, ""),
        };
      }
      expect(await read("None", bytes)).toEqual(await read("GZip", gzipSync(bytes)));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(runsOf.mock.calls.length).toBeGreaterThan(100);
});
