import { join } from "node:path";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { rowsFrom } from "../../src/formats/workbook/sheet";
import { readWorkbook } from "../../src/formats/workbook/workbook";
import { XlsxPackage } from "../../src/formats/workbook/xlsx/package";
import { SharedStrings } from "../../src/formats/workbook/xlsx/shared-strings";
import { workbookBytes } from "../support/input-files";
import { folderWith } from "../support/pipelines";

const saved = (book: Uint8Array) => join(folderWith({ book }), "book");

function workbookWith(sheet: string, strings = "") {
  const parts = {
    "xl/workbook.xml": '<x:workbook><x:sheets><x:sheet name="A&amp;B" r:id="one"/></x:sheets></x:workbook>',
    "xl/_rels/workbook.xml.rels":
      '<Relationship Id="one" Type="a/worksheet" Target="/xl/Sheet.xml"/><Relationship Id="two" Type="a/sharedStrings" Target="texts.xml"/>',
    "xl/sheet.xml": sheet,
    "xl/texts.xml": `<sst>${strings}</sst>`,
  };
  return saved(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])), {
      level: 1,
    }),
  );
}

async function valuesIn(path: string, count: number, first = 0) {
  await using book = await readWorkbook(path);
  const rows = await rowsFrom(await book.sheet(book.sheetNames[0]), first, count);
  return rows.map((cells) => Array.from(cells, (cell) => cell?.value));
}

test("reads what another library wrote", async () => {
  const value = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0),
    fc.boolean(),
    fc.string({ unit: fc.constantFrom(..."a <&\"'é😀\n\t_") }),
  );
  const property = fc.asyncProperty(fc.array(fc.array(value), { minLength: 1 }), async (rows) => {
    expect(await valuesIn(saved(workbookBytes({ S: rows })), rows.length)).toEqual(rows);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("reads prefixes, cells without a place, runs, comments and CDATA", async () => {
  const path = workbookWith(
    `<x:sheetData><x:row><x:c t='s'> <x:v>1</x:v> </x:c><x:c/><x:c t="inlineStr"><x:is><x:t><![CDATA[<c>&]]></x:t></x:is></x:c></x:row>
    <!-- <row><c><v>9</v></c></row> --><x:row/>
    <x:row r="4"><x:c t="str" r="B4"><x:f>A1</x:f><x:v>a_x000A_&#128512;</x:v></x:c><x:c><x:f>1</x:f><x:v/></x:c><x:c t="d"><x:v>1900-01-02T12:00:00</x:v></x:c></x:row></x:sheetData>`,
    "<si/><si><r><rPr><b/></rPr><t>a </t></r><r><t>b</t></r><rPh><t>c</t></rPh></si>",
  );
  expect(await valuesIn(path, 4)).toEqual([
    ["a b", undefined, "<c>&"],
    [],
    [],
    [undefined, "a\n😀", null, 2.5],
  ]);
});

test("reads no further than it is asked to, and up to Excel's last row", async () => {
  const rows = '<row><c t="s"><v>0</v></c></row>'.repeat(20_000);
  const path = workbookWith(`<sheetData>${rows}<row r="1048577"/></sheetData>`, "<si><t>a</t></si>");
  expect(await valuesIn(path, 2)).toEqual([["a"], ["a"]]);
  await expect(valuesIn(path, 1, 30_000)).rejects.toThrow(/"A&B" has more than Excel's 1,048,576 rows/);
  const full = workbookWith('<sheetData><row r="1048576"><c><v>1</v></c></row></sheetData>');
  expect(await valuesIn(full, 1, 1_048_575)).toEqual([[1]]);
});

test.each([
  ['<sheetData><row r="2"/><row r="1"/></sheetData>', /has row 1 after row 2/],
  ['<sheetData><row><c t="s"><v>0</v></c></row></sheetData>', /refers to a text that it lacks/],
  ["<sheetData><row><c><v>1</v></c></row><row><c>", /is cut short/],
])("fails clearly for %s", (sheet, cause) => expect(valuesIn(workbookWith(sheet), 5)).rejects.toThrow(cause));

test("shared texts come back from the disk in any order", async () => {
  const count = 20_001;
  const path = workbookWith(
    "",
    Array.from({ length: count }, (_, n) => `<si><t>é_xD83D_${n}</t></si>`).join(""),
  );
  const strings = new SharedStrings(await XlsxPackage.open(path, path), "xl/texts.xml", 100_000);
  for (const number of [...fc.sample(fc.nat(count - 1), { seed: 1, numRuns: 500 }), count - 1]) {
    await strings.reach(number);
    expect(strings.at(number)).toBe(`é\ud83d${number}`);
  }
  await strings.close();
});
