import { encrypt } from "officecrypto-tool";
import { join } from "node:path";
import { zipSync } from "fflate";
import { readWorkbook } from "../../../src/formats/workbook/workbook";
import { hasValues, rowsFrom } from "../../../src/formats/workbook/sheet";
import { dateCell, fileLine, inputFields, odsBytes, workbookBytes } from "../../support/input-files";
import { folderWith, runStream } from "../../support/pipelines";

function read(book: string | Uint8Array, settings: object = {}) {
  const Read = {
    type: "ExcelInput",
    file: fileLine("book"),
    header: true,
    noempty: true,
    fields: inputFields("a", "b:Integer"),
    ...settings,
  };
  return runStream({ transforms: { Read } }, "Read", { files: { book } });
}

test.each(["xlsx", "xls"] as const)("the workbook reader gives the typed cells of %s", async (format) => {
  const book = workbookBytes(
    { S: [["06", 1.5, null, true, dateCell(45382.5), { t: "e", v: 0x07 }]], T: [] },
    format,
  );
  await using workbook = await readWorkbook(join(folderWith({ book }), "book"));
  expect(workbook).toMatchObject({ format, sheetNames: ["S", "T"] });
  expect(await hasValues(await workbook.sheet("T"))).toBe(false);
  expect((await rowsFrom(await workbook.sheet("S"), 0, 1))[0]).toEqual([
    { type: "text", value: "06" },
    { type: "number", value: 1.5 },
    undefined,
    { type: "boolean", value: true },
    { type: "date", value: Date.UTC(2024, 2, 31, 12), serial: 45382.5 },
    { type: "error", value: "#DIV/0!" },
  ]);
});

test("reads the dates of repeated ods rows in the pipeline's zone", async () => {
  const cell =
    '<table:table-cell office:value-type="date" office:date-value="2024-07-01"><text:p>x</text:p></table:table-cell>';
  const book = odsBytes(`<table:table-row table:number-rows-repeated="2">${cell}</table:table-row>`);
  const { rows } = await read(book, {
    spreadsheet_type: "ODS",
    header: false,
    fields: inputFields("d:Date"),
  });
  expect(rows).toEqual(Array(2).fill([new Date("2024-06-30T22:00:00Z")]));
});

test("repeats values, skips empty rows and numbers the rest", async () => {
  const book = workbookBytes({ S: [["a", "b"], ["x", 1], [], [null, "2"]] });
  const { rows, notes } = await read(book, {
    fields: inputFields(["a", { repeat: true }], "b:Integer"),
    sheetrownumfield: "line",
  });
  expect(rows).toEqual([
    ["x", 1n, 2n],
    ["x", 2n, 4n],
  ]);
  expect(notes).toEqual([]);
});

test("says that the streaming reader doubles the row after a gap", async () => {
  const { rows, notes } = await read(workbookBytes({ S: [["a", "b"], [], ["x", 1]] }), {
    spreadsheet_type: "SAX_POI",
  });
  expect(rows).toEqual([
    ["x", 1n],
    ["x", 1n],
  ]);
  expect(notes[0]).toMatch(/gives row 3 once more/);
});

test("names the likely cause where a workbook does not fit", async () => {
  const titled = workbookBytes({ S: [["Report"], ["a", "b"], ["x", 1]] });
  await expect(read(titled)).rejects.toThrow(/row 2: Field "b".*header seems to be in row 2/);
  expect((await read(titled, { sheets: { sheet: { name: "Data" } } })).notes[0]).toMatch(
    /no sheet "Data".*Its sheets are: S/,
  );
  expect(
    (
      await read(
        workbookBytes({
          S: [
            ["b", "a"],
            [1, 2],
          ],
        }),
      )
    ).notes[0],
  ).toMatch(/"a" in column 2/);
  const serial = await read(workbookBytes({ S: [["d"], [45322]] }), { fields: inputFields("d:Date") });
  expect(serial.notes[0]).toMatch(/no date format/);
  expect((await read(workbookBytes({ S: [["a", "b"]], Notes: [["About"], ["x"]] }))).notes[0]).toMatch(
    /No sheet is chosen/,
  );
  await expect(read("a,b\n")).rejects.toThrow(/seems to be text/);
  await expect(read(titled.subarray(0, 900))).rejects.toThrow(/cannot be read as a workbook/);
  await expect(read(titled, { spreadsheet_type: "ODS" })).rejects.toThrow(
    /format xlsx, but the spreadsheet type/,
  );
});

test("opens a workbook with its password, and never shows that", async () => {
  const book = workbookBytes({
    S: [
      ["a", "b"],
      ["x", 1],
    ],
  });
  const locked = encrypt(Buffer.from(book), { password: "canary" });
  expect((await read(locked, { password: "canary" })).rows).toEqual([["x", 1n]]);
  expect((await read(book, { password: "canary" })).rows).toEqual([["x", 1n]]);
  await expect(read(locked, { password: "other" })).rejects.toThrow(
    /cannot be decrypted: The password is incorrect\.$/,
  );
  await expect(read(locked)).rejects.toThrow(/protected by a password/);
});

test("refuses an archive that unpacks to too much", async () => {
  const archive = Buffer.from(zipSync({ a: new Uint8Array(2 << 20) }));
  const claim = (size: number) => archive.writeUInt32LE(size, archive.lastIndexOf("PK\x01\x02") + 24);
  claim(300 << 20);
  await expect(read(archive)).rejects.toThrow(/more than the \d+ MiB that xls and ods may have/);
  claim(10);
  await expect(read(archive)).rejects.toThrow(/too many bytes/);
});
