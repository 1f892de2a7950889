import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { inputFields } from "../../support/input-files";
import { grid, type PipelineSpec, runStream, runStreams, savePipeline } from "../../support/pipelines";

const Grid = grid(
  ["s", "n:Number"],
  [
    ['a;"b"', 1.5],
    ["é", null],
  ],
);

function pipeline(
  { file, ...settings }: { file?: object; [setting: string]: unknown },
  Source: PipelineSpec["transforms"][string] = Grid,
) {
  const name = "${PROJECT_HOME}/out/rows";
  return {
    transforms: {
      Source,
      Write: {
        type: "TextFileOutput",
        format: "UNIX",
        ...settings,
        file: { name, extension: "txt", ...file },
      },
    },
  };
}

/** The files in the folder "out", one character per byte. */
async function written(spec: PipelineSpec, files = {}) {
  const folder = join((await runStream(spec, "Write", { write: ["Write"], files })).folder, "out");
  return Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "latin1")]),
  );
}

test("held, it touches nothing and passes its rows on", async () => {
  const { rows, fields, folder } = await runStream(
    pipeline({ header: true, fields: { field: { name: "n", format: "0.00" } } }),
  );
  expect(rows).toEqual([
    ['a;"b"', 1.5],
    ["é", null],
  ]);
  expect(fields[1].mask).toBe("0.00");
  expect(readdirSync(folder).sort()).toEqual(["project-config.json", "test.hpl"]);
});

test.each(["${UNSET}/rows", "s3://bucket/rows"])("held, it does not mind the path %s", async (name) => {
  expect((await runStream(pipeline({ file: { name } }))).rows).toHaveLength(2);
});

test.each([{ splitevery: 1 }, { split: true }])(
  "held with %j, none of its numbered files can be read",
  async (file) => {
    const reading = (filename: string) => {
      const Read = { type: "CSVInput", filename, fields: Grid.fields };
      const transforms = { ...pipeline({ file, copies: 2 }).transforms, Read, End: { type: "Dummy" } };
      return runStream({ transforms, hops: ["Source > Write > End", "Read > End"] }, "End", {
        files: { [filename]: "old,1\n" },
      });
    };
    await expect(reading("out/rows_1.txt")).rejects.toThrow("which it would have changed");
    expect((await reading("out/rows_old.txt")).rows).toHaveLength(3);
  },
);

test.each([
  [{ header: true, format: "DOS" }, 's;n\r\na;"b";1.5\r\nÃ©;\r\n'],
  [{ enclosure_fix_disabled: false, encoding: "ISO-8859-1" }, '"a;""b""";1.5\né;\n'],
  [
    { enclosure_forced: true, footer: true, enclosure: "'", separator: "$[09]", endedLine: "END" },
    `'a;"b"'\t1.5\n'Ã©'\t\n's'\tn\nEND`,
  ],
  [
    {
      fields: {
        field: [
          { name: "n", format: "0.00", decimal: ",", nullif: "NA" },
          { name: "s", length: 3 },
        ],
      },
    },
    '1,50;a;"\nNA;Ã©  \n',
  ],
])("writes with %j", async (settings, content) => {
  expect(await written(pipeline(settings))).toEqual({ "rows.txt": content });
});

const letters = grid(["s"], [["a"], ["b"], ["c"]]);

test("appends without a second header", async () => {
  const spec = pipeline({ header: true, file: { append: true } }, letters);
  expect(await written(spec, { "out/rows.txt": "old\n" })).toEqual({ "rows.txt": "old\na\nb\nc\n" });
});

test("splits by lines, and reads the extension of older releases", async () => {
  const spec = pipeline({ header: true, file: { splitevery: 3, extention: "csv" } }, letters);
  expect(await written(spec)).toEqual({ "rows_0.csv": "s\na\nb\n", "rows_1.csv": "s\nc\n" });
});

test("takes file names from a field", async () => {
  const Source = grid(
    ["file", "s"],
    [
      ["out/x", "a"],
      ["out/y", "b"],
      ["out/x", "c"],
    ],
  );
  const spec = pipeline(
    { fileNameInField: true, fileNameField: "file", header: true, fields: { field: { name: "s" } } },
    Source,
  );
  expect(await written(spec)).toEqual({ "x.txt": "s\na\nc\n", "y.txt": "s\nb\n" });
});

test("compresses", async () => {
  const bytes = async (compression: string, name: string) =>
    Buffer.from((await written(pipeline({ compression }, letters)))[name], "latin1");
  expect(gunzipSync(await bytes("GZip", "rows.txt.gz")).toString()).toBe("a\nb\nc\n");
  expect(Buffer.from(unzipSync(await bytes("Zip", "rows.zip"))["rows.txt"]).toString()).toBe("a\nb\nc\n");
});

test("copies lazily read text where Hop does", async () => {
  const fields = grid(
    [
      { name: "n", type: "Number", format: "#" },
      { name: "i", type: "Integer", format: "#" },
    ],
    [],
  ).fields;
  const Read = { type: "CSVInput", filename: "in.csv", lazy_conversion: true, fields };
  const files = { "in.csv": "007,007\n7.0,7\nbad,1\n" };
  expect(await written(pipeline({}, Read), files)).toEqual({ "rows.txt": "007;7\n7.0;7\nbad;1\n" });
  expect(await written(pipeline({ file: { fast_dump: true } }, Read), files)).toEqual({
    "rows.txt": "007;007\n7.0;7\nbad;1\n",
  });
});

test("fails clearly without its folder", async () => {
  await expect(written(pipeline({ create_parent_folder: false }))).rejects.toThrow(
    /its folder does not exist/,
  );
});

test.each([
  [{ compression: "Snappy" }, /compression "Snappy" is not supported/],
  [{ fileNameInField: true, fileNameField: "s", file: { splitevery: 2 } }, /"Split every ... rows" is not/],
])("%j can be held, and writing is refused before anything runs", async (settings, message) => {
  const { Source, Write } = pipeline(settings).transforms;
  const spec = { transforms: { Source, Earlier: pipeline({}).transforms.Write, Write } };
  expect((await runStream(spec)).rows).toHaveLength(2);
  const file = savePipeline(spec);
  await expect(runStreams(file, ["Write"], { write: "all" })).rejects.toThrow(message);
  expect(readdirSync(dirname(file))).not.toContain("out");
});

test("a text of unlimited length, which Hop would pad, is named", async () => {
  const Source = grid(["s"], [["a"]]);
  const Sized = { type: "SelectValues", fields: { field: { name: "s", length: 2 ** 31 - 1 } } };
  const { Write } = pipeline({ create_parent_folder: true }).transforms;
  await expect(written({ transforms: { Source, Sized, Write } })).rejects.toThrow(
    'Hop pads "s" to its length of 2,147,483,647 characters',
  );
});

test.each([
  {},
  { enclosure_forced: true },
  { file: { fast_dump: true } },
  { encoding: "windows-1252" },
  { fields: inputFields("s", ["n:Number", { format: "0.0" }], ["t:Timestamp", { format: "yyyy-MM-dd" }]) },
  {
    fields: inputFields(
      ["s", { trim_type: "both" }],
      ["i:Integer", { nullif: "-" }],
      ["d:Date", { format: "yyyy-MM-dd" }],
    ),
  },
])("lazily read values are written far down as in the first lines, with %j", async (settings) => {
  const block = [
    '007;1.50;2024-02-29;2024-02-03;"a;b"',
    ";;;;",
    "-1;01.0;2024-3-1;2024-3-1; é ",
    '2;3;2024-12-31;;"x""y"',
  ];
  const Source = {
    ...{
      type: "CSVInput",
      filename: "${PROJECT_HOME}/in.csv",
      separator: ";",
      enclosure: '"',
      buffer_size: 50000,
    },
    ...{ lazy_conversion: true, encoding: "UTF-8" },
    fields: inputFields(
      "i:Integer",
      "n:Number",
      ["d:Date", { format: "yyyy-MM-dd" }],
      ["t:Timestamp", { format: "yyyy-dd-MM" }],
      "s",
    ),
  };
  const options = { separator: ";", enclosure: '"', header: false, ...settings };
  const lines = (count: number) => ({ "in.csv": `${block.join("\n")}\n`.repeat(count) });
  const [once, often] = [
    await written(pipeline(options, Source), lines(1)),
    await written(pipeline(options, Source), lines(2600)),
  ];
  expect(often["rows.txt"] === once["rows.txt"].repeat(2600)).toBe(true);
});

test("texts from a file are padded and cut to their length as any others are", async () => {
  const texts = ["ab", "é😀", "a;b", "abcde", "abcdef", "😀😀😀", null];
  const options = { separator: ";", enclosure: '"', encoding: "UTF-8" };
  const Csv = {
    ...{
      type: "CSVInput",
      filename: "${PROJECT_HOME}/in.csv",
      separator: ",",
      encoding: "UTF-8",
      buffer_size: 50000,
    },
    fields: inputFields(["s", { length: 5 }], "n"),
  };
  const lines = texts.map((text) => [text, "1"]);
  expect(
    await written(pipeline(options, Csv), { "in.csv": lines.map((line) => line.join()).join("\n") }),
  ).toEqual(await written(pipeline(options, grid([{ name: "s", type: "String", length: 5 }, "n"], lines))));
});
