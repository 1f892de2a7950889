import { join } from "node:path";
import { BigDecimal } from "../../../src/values/big-decimal";
import { Unconverted } from "../../../src/values/value";
import { folderWith, grid, runStream, runStreams } from "../../support/pipelines";

function reader(settings: object = {}, fields: (string | object)[] = ["a", "b"]) {
  return {
    type: "CSVInput",
    filename: "${PROJECT_HOME}/in.csv",
    fields: grid(fields, []).fields,
    ...settings,
  };
}

function read(content: string | Uint8Array, settings?: object, fields?: (string | object)[], files = {}) {
  return runStream({ transforms: { Read: reader(settings, fields) } }, "Read", {
    files: { "in.csv": content, ...files },
  });
}

describe("splits as Hop does", () => {
  test.each([
    ["a mark before an enclosure", '\ufeff"a,b",c', [["a,b", "c"]]],
    ["doubled enclosures", '"say ""hi""",""\n', [['say "hi"', null]]],
    ["a break inside an enclosure", '1,"Haupt\nstrasse"\n', [["1", "Haupt\nstrasse"]]],
    [
      "mixed line ends",
      "a,b\r\nc,d\re,f\ng,h",
      [
        ["a", "b"],
        ["c", "d"],
        ["e", "f"],
        ["g", "h"],
      ],
    ],
    [
      "a blank line after LF",
      "a,b\n\nc,d\n",
      [
        ["a", "b"],
        ["c", "d"],
      ],
    ],
    [
      "a blank line after CR LF",
      "a,b\r\n\r\nc,d\r\n",
      [
        ["a", "b"],
        [null, null],
        ["c", "d"],
      ],
    ],
    [
      "short and long lines",
      "a\nb,c,d\n",
      [
        ["a", null],
        ["b", "c"],
      ],
    ],
    ["text after an enclosure", '"a"bc,d"e\n', [['a"b', 'd"e']]],
    ["an enclosure left open", 'a,"b\nc,d\n', [["a", '"b\nc,d\n']]],
  ])("%s", async (_, content, rows) => expect((await read(content)).rows).toEqual(rows));

  test("keeps bare line breaks before the last column if told to", async () => {
    expect((await read("a\nb,c\n", { newline_possible: true })).rows).toEqual([["a\nb", "c"]]);
  });

  test.each([
    ["windows-1252", "latin1"],
    ["UTF-16LE", "utf16le"],
  ] as const)("in %s", async (encoding, saved) => {
    expect((await read(Buffer.from("Zürich;é\r\nx;y", saved), { encoding, separator: ";" })).rows).toEqual([
      ["Zürich", "é"],
      ["x", "y"],
    ]);
  });

  test("across its buffers, and counts lines there", async () => {
    const expected = Array.from(
      { length: 30_000 },
      (_, n) => [`"ü"\r\n${"x".repeat(n === 9 ? 700_000 : n % 30)}`, BigInt(n)] as const,
    );
    const content = expected.map(([text, n]) => `"${text.replaceAll('"', '""')}",${n}\r\n`).join("");
    expect((await read(content, {}, ["a", "b:Integer"])).rows).toEqual(expected);
    await expect(read(`${content}x,bad\n`, {}, ["a", "b:Integer"])).rejects.toThrow(
      /in\.csv, line 60001: Field "b".*"bad"/,
    );
  });
});

describe("a value that does not convert", () => {
  const fields = ["a", "b:Integer"];

  test("goes to the error hop", async () => {
    const { rows } = await runStream(
      {
        transforms: { Read: reader({}, fields), Bad: { type: "Dummy" } },
        errors: [
          {
            source_transform: "Read",
            target_transform: "Bad",
            descriptions_valuename: "why",
            codes_valuename: "code",
          },
        ],
      },
      "Bad",
      { files: { "in.csv": "x,1\ny,two\n" } },
    );
    expect(rows).toEqual([["y", null, expect.stringMatching(/line 2.*"two"/), "CSVINPUT001"]]);
  });

  test("stays in its row with lazy conversion", async () => {
    const { rows } = await read("x,007\ny,two\n", { lazy_conversion: true }, fields);
    expect(rows).toEqual([
      ["x", 7n],
      ["y", new Unconverted("two", expect.stringContaining("line 2"))],
    ]);
  });

  test("names the likely cause", async () => {
    await expect(read("1;x\n", {}, ["a:Integer", "b"])).rejects.toThrow(
      /separated by ";", but the delimiter is set to ","/,
    );
  });
});

describe("notes the likely cause of odd rows", () => {
  test.each([
    ["a\tb\nx\ty\n", /separated by a tab/],
    [Buffer.from("a,b\nZürich,x\n", "latin1"), /another encoding/],
    [Buffer.from("\ufeffa,b\nx,y\n", "utf16le"), /seems to be in UTF-16LE/],
    ["Report\n\na,b\nx,y\n", /header seems to be in line 3/],
    ["Report\nc,d\nx,y\n", /title above the header in line 2/],
    ["b,a\nx,y\n", /has "b" in column 1, which Hop reads, by position, as "a"/],
    ["a,b\nx,y,z\n", /line 2 is the first where there are more values/],
    ['a,b\n"x,y\n', /line 2 is the first where an enclosure is never closed/],
  ])("%j", async (content, note) =>
    expect((await read(content, { header: true })).notes.join()).toMatch(note),
  );

  test("a decimal comma", async () => {
    const { rows, notes } = await read("x;7,53\n", { separator: ";" }, ["a", "b:Number"]);
    expect(rows).toEqual([["x", 753]]);
    expect(notes.join()).toMatch(/"7,53" seems to have "," as its decimal symbol/);
  });

  test("a BigNumber that Hop rounds", async () => {
    const digits = "0.1234567890123456789012";
    const { rows, notes } = await read(`${digits},${digits}`, {}, [
      "a:BigNumber",
      { name: "b", type: "BigNumber", length: 30 },
    ]);
    expect(rows).toEqual([[BigDecimal.parse("0.12345678901234568"), BigDecimal.parse(digits)]]);
    expect(notes.join()).toMatch(/Give the field a length/);
  });

  test("but none for a file that fits", async () => {
    expect((await read('\ufeff"A",b\r\n"x;y;z",Zürich\r\n', { header: true })).notes).toEqual([]);
  });
});

test("reads the files that rows name, with their names and row numbers", async () => {
  const folder = folderWith({ "1.csv": "a\nx\ny\n", "2.csv": "a\nz\n" });
  const [one, two] = ["1.csv", "2.csv"].map((name) => join(folder, name));
  const Read = reader({ header: true, filename_field: "file", include_filename: true, rownum_field: "n" }, [
    "a",
  ]);
  const { rows } = await runStream({ transforms: { Names: grid(["file"], [[one], [two]]), Read } });
  expect(rows).toEqual([
    ["x", one, 1n],
    ["y", one, 2n],
    ["z", two, 1n],
  ]);
});

test("parallel copies share the file", async () => {
  const copies = [0, 1].map((copy) => ({ transform: "Read", kind: "MAIN" as const, copy }));
  const Read = reader({ parallel: true, copies: 2 }, ["a"]);
  const { streams } = await runStreams({ transforms: { Read } }, copies, {
    files: { "in.csv": "one\ntwo\nthree\nfour\n" },
  });
  expect(streams.map(({ rows }) => rows.flat())).toEqual([["one", "two", "three"], ["four"]]);
});

test("takes its fields from a static schema", async () => {
  const schema = {
    fieldDefinitions: [
      { name: "x", hopType: "String", trimType: 3 },
      { name: "y", hopType: "Integer" },
    ],
  };
  const files = { "metadata/schema-definition/S.json": JSON.stringify(schema) };
  const result = await read(" a ,1\n", { ignoreFields: true, schemaDefinition: "S" }, undefined, files);
  expect(result).toMatchObject({ names: ["x", "y"], rows: [["a", 1n]] });
});

test.each([
  [{ filename: "${PROJECT_HOME}/none.csv" }, /none\.csv does not exist/],
  [{ filename: "${PROJECT_HOME}" }, /is a folder/],
  [{ filename: "${UNSET}/in.csv" }, /variable UNSET/],
  [{ encoding: "Klingon" }, /encoding "Klingon" is not supported/],
  [{ separator: null }, /delimiter is empty/],
  [{ fields: null }, /has no fields/],
])("fails clearly for %j", async (settings, message) => {
  await expect(read("a,b\n", settings)).rejects.toThrow(message);
});
