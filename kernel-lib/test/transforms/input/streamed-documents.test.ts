// A large file is streamed and a small one is read whole. Blanks make a file large.
import fc from "fast-check";
import { JsonPath } from "../../../src/formats/json/json-path";
import { SMALL_FILE_BYTES as SMALL_JSON } from "../../../src/transforms/input/json/json-rows";
import { selectInChunks, selectInText } from "../../../src/transforms/input/json/json-selection";
import { reachOf } from "../../../src/transforms/input/xml/loop-reach";
import { SMALL_FILE_BYTES as SMALL_XML } from "../../../src/transforms/input/xml/xml-rows";
import { fileLine, inputFields } from "../../support/input-files";
import { runStreams } from "../../support/pipelines";

async function outcome(Read: { type: string }, content: string) {
  const transforms = { Read: { ...Read, file: fileLine("in") } };
  const { streams, error, notes, folder } = await runStreams({ transforms }, ["Read"], {
    files: { in: content },
  });
  const said = [error?.message, ...notes.filter((note) => !note.includes("as long as"))];
  return { rows: streams[0].rows, said: said.map((text) => text?.replaceAll(folder, "")) };
}

describe("Get data from XML", () => {
  const LOOPS = [
    "/r/a",
    "/r/a/b",
    "/r/*/b",
    "//b",
    "/r/a[@k='1']/b",
    "/r/a[c]/b",
    "/r/n:a",
    "/r/a/b[c='x']",
    "/r/a[2]",
  ];
  const FIELDS = [
    ...[".", "@k", "c", "b/c", "c/text()", ".//c", "count(*)", "c[last()]", "../@k", "../../@k", "name(..)"],
    ...["../c", "../c/@k", "../c/b", "../../c", "/r/c", "/r/@k", "/r/a/c", "../b", "count(../b)", "//c"],
    ...["following-sibling::*", "concat(c, /r/c)", "../n:a", "../c/text()"],
  ];
  const attribute = fc.constantFrom("", "", ' k="1"', ' k="2"', ' k="3"', ' xmlns="urn:d"');
  const text = fc.constantFrom("x", "y", " ", "1&amp;2", "<!--z-->", "<![CDATA[<]]>", "<?gap?>");
  const content = (depth: number): fc.Arbitrary<string> =>
    depth === 0
      ? text
      : fc
          .array(fc.oneof(text, element(depth), element(depth), element(depth)), {
            minLength: depth,
            maxLength: 5,
          })
          .map((parts) => parts.join(""));
  const element = (depth: number) =>
    fc
      .tuple(fc.constantFrom("a", "a", "b", "b", "c", "n:a"), attribute, content(depth - 1))
      .map(([name, attributes, inner]) => `<${name}${attributes}>${inner}</${name}>`);

  test("gives the same rows, notes and errors either way", async () => {
    let streamedRows = 0;
    const property = fc.asyncProperty(
      content(3),
      fc.constantFrom(...LOOPS),
      fc.array(fc.tuple(fc.constantFrom(...FIELDS), fc.constantFrom("valueof", "valueof", "singlenode")), {
        minLength: 1,
        maxLength: 2,
      }),
      fc.boolean(),
      fc.constantFrom("</r>", "</r>", "</r>", "</r>", "</r>", "</q>"),
      async (inner, loop, paths, namespaceaware, end) => {
        const fields = inputFields(
          ...paths.map(([xpath, kind], at): [string, object] => [
            `f${at}`,
            { xpath, result_type: xpath.includes("(") ? "valueof" : kind },
          ]),
        );
        const Read = { type: "getXMLData", loopxpath: loop, fields, namespaceaware };
        const xml = `<r k="0" xmlns:n="urn:n">${inner}${end}`;
        // Blanks within tags also cut the document into pieces.
        const gaps = xml.split("<?gap?>").length;
        const large = `${xml.replaceAll("<?gap?>", `<?gap${" ".repeat(Math.ceil(SMALL_XML / gaps))}?>`)}${" ".repeat(SMALL_XML / gaps)}`;
        const whole = await outcome(Read, xml);
        expect(await outcome(Read, large)).toEqual(whole);
        if (reachOf({ loop, columns: paths.map(([xpath]) => ({ xpath })) }))
          streamedRows += whole.rows.length;
      },
    );
    await fc.assert(property, {
      seed: 1,
      numRuns: 80,
      examples: ["/r/c", "../c", "../c/text()"].map((xpath) => [
        "<a>1</a><?gap?><a>2</a><c>x<?gap?>y</c><a>3</a><?gap?><c>z</c>",
        "/r/a",
        [[xpath, "valueof"]],
        false,
        "</r>",
      ]),
    });
    expect(streamedRows).toBeGreaterThan(30);
  });

  test.each([
    ["/r/a", ["@k", "c/d", "../@k", "../head/day", "/r/head/day"], ["r", "a"]],
    ["/r/a/b", ["count(../b)"], ["r", "a"]],
    ["//b", ["c", "../@k"], ["b"]],
    ["/r/a", ["../a"], undefined],
    ["/r/a", ["2*/r/c"], undefined],
    ["/r/a[last()]", ["c"], undefined],
  ])("for %s and %j it holds one of %j at a time", (loop, paths, steps) => {
    expect(reachOf({ loop, columns: paths.map((xpath) => ({ xpath })) })?.steps).toEqual(steps);
  });
});

describe("JSON Input", () => {
  const word = fc.constantFrom(
    "1",
    "-2.50",
    "null",
    "true",
    '"é\\u00e9]"',
    "'a\"}'",
    "bare [",
    "12345678901234567890",
  );
  const { value } = fc.letrec<{ value: string }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.array(tie("value"), { maxLength: 3 }).map((items) => `[${items.join(",\n")}]`),
      ...Array(2).fill(
        fc
          .array(fc.tuple(fc.constantFrom('"a"', '"b"', "a", '"d"'), tie("value")), { maxLength: 3 })
          .map((members) => `{${members.map((member) => member.join(" : ")).join(",")}}`),
      ),
    ),
  }));
  const items = fc.array(value, { maxLength: 6 }).map((all) => `[${all.join(",")} ,]`);
  const documents = fc.oneof(
    fc.tuple(fc.constant("$."), items),
    fc
      .tuple(value, items, fc.constantFrom("e", "e", "e", "d"), value)
      .map(([before, list, name, after]) => ["$.d.", `{"c":${before},,"d":${list},"${name}":${after}} `]),
  );
  const ENDS = [
    "[*].a",
    "[*].b",
    "*",
    "[*].a[*]",
    "[*].a.b",
    ".a",
    "[?(@.a)].b",
    "[?(@.a == $.c)].a",
    "[*]..b",
    "[1]",
  ];

  test("finds the same values and faults, wherever the text is cut", async () => {
    let streamed = 0;
    const property = fc.asyncProperty(
      documents,
      fc.array(fc.constantFrom(...ENDS), { minLength: 1, maxLength: 2 }),
      fc.boolean(),
      fc.integer({ min: 1, max: 9 }),
      fc.option(fc.nat(60), { freq: 2 }),
      async ([start, whole], ends, leafToNull, size, damage) => {
        const text = damage === null ? whole : whole.slice(0, damage) + whole.slice(damage + 1);
        const columns = ends.map((end) => ({ path: new JsonPath(start + end, leafToNull) }));
        async function* chunks() {
          const bytes = Buffer.from(text);
          for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
        }
        const found = async (select) => {
          try {
            const selection = await select();
            if (!selection) return undefined;
            const { batches, counts, hasValues, hasRest, bareText } = selection;
            const values = ends.map((): unknown[] => []);
            if (new Set(counts.filter(Boolean)).size === 1)
              for await (const batch of batches)
                batch.forEach((some: unknown[], at: number) => values[at].push(...some));
            return { counts, hasValues, hasRest, bareText, values };
          } catch (error) {
            return String(error);
          }
        };
        const inChunks = await found(() => selectInChunks(columns, chunks));
        if (inChunks === undefined) return;
        streamed++;
        expect(inChunks).toEqual(await found(() => selectInText(columns, text)));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 1500 });
    expect(streamed).toBeGreaterThan(700);
  });

  test.each([
    ['{"d":[{"a":1},{},GAP{"a":2,"b":"x"}]}', 3],
    ['{"d":[{"a":1},GAP{"a":"x"}]}', 1],
    ['{"d":[{"a":1},\nGAP{"a":', 0],
    ['{"d":[GAP]} more', 1],
    ['{"d":{"k":{"a":1}}GAP}', 1],
  ])("gives the same rows, notes and errors for %j", async (text, count) => {
    const fields = inputFields(["a:Integer", { path: "$.d.*.a" }], ["b", { path: "$.d.*.b" }]);
    const Read = { type: "JsonInput", doNotFailIfNoFile: true, ignoreMissingPath: true, fields };
    const whole = await outcome(Read, text.replace("GAP", ""));
    expect(whole.rows).toHaveLength(count);
    expect(await outcome(Read, text.replace("GAP", " ".repeat(SMALL_JSON)))).toEqual(whole);
  });
});

describe("the Vector Reader", () => {
  const feature =
    '{"type":"Feature","properties":{"a":"]}\\"\\\\"},"geometry":{"type":"Point","coordinates":[7,47]}}';
  const collection = (features: string[], end: string) =>
    `{"type":"FeatureCollection","name":"[","features":[${features}]${end}}\n`;
  const read = (text: string, limit?: number) =>
    runStreams(
      { transforms: { Read: { type: "SOGIS_VECTOR_READER", fileName: "${PROJECT_HOME}/a.geojson" } } },
      ["Read"],
      { files: { "a.geojson": text }, limit },
    );
  const many = Array<string>(5000).fill(feature);

  test.each([
    "",
    ',"crs":{"type":"name","properties":{"name":"EPSG:4258"}},"bbox":[7,47,7,47],"note":"\\"]"',
  ])("gives the first rows of a collection that ends in %j without reading its middle", async (end) => {
    const small = await read(collection([feature], end));
    const large = await read(collection([...many, "[".repeat(300), ...many], end), 1);
    expect(large.error).toBeUndefined();
    expect(large.streams[0].rows[0]).toEqual(small.streams[0].rows[0]);
  });

  test("fails where a large collection is cut short, or another follows", async () => {
    const text = collection(many, "");
    expect((await read(text.slice(0, -10), 1)).error?.message).toMatch(/cut short/);
    expect((await read(text + text)).error?.message).toMatch(/goes on after its JSON document/);
  });
});
