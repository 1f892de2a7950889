import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { decodeData, encodeData } from "../../src/executions/execution-data";
import { formOf, metadataOf } from "../../src/executions/forms/location-form";
import { LOCATION_KINDS } from "../../src/executions/kinds";
import { Masker } from "../../src/executions/masking";
import { locationFrom, locationNames, openLocation } from "../../src/executions/open-location";
import { Geometry } from "../../src/geometry/geometry";
import { Unconverted } from "../../src/values/value";
import { contextOf, dataOf, execution, sample } from "./support/locations";

const { environment } = contextOf();
const run = execution("a");

describe("rows", () => {
  test("any set key survives", () =>
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), (key) => {
        const data = dataOf(run, sample(key, [], [[], []]));
        expect(decodeData(encodeData(data, "UTC"), environment)).toEqual(data);
      }),
      { seed: 1 },
    ));

  test("a column with a malformed value becomes text", () => {
    const fields = [
      { name: "n", type: "Integer", lazy: true },
      { name: "g", type: "Geometry" },
    ] as const;
    const rows = [
      [1n, new Geometry("POINT(1")],
      [new Unconverted("x", "no number"), null],
    ];
    expect(
      decodeData(encodeData(dataOf(run, sample("a", fields, rows)), "UTC"), environment).sets,
    ).toMatchObject([
      {
        fields: [{ type: "String" }, { type: "String" }],
        rows: [
          ["1", "POINT(1"],
          ["x", null],
        ],
      },
    ]);
  });

  test("rows that are cut short give the sets before, and say so", () => {
    const stored = encodeData(dataOf(run, sample("a", [], []), sample("b", [], [[]])), "UTC");
    const cut = gzipSync(
      gunzipSync(Buffer.from(stored.rowsBinaryGzipBase64Encoded, "base64")).subarray(0, -1),
    );
    expect(
      decodeData({ ...stored, rowsBinaryGzipBase64Encoded: cut.toString("base64") }, environment),
    ).toMatchObject({
      sets: [{ meta: { setKey: "a" } }],
      fault: "Only 1 of its sets of rows can be read: Hop's binary rows end too early.",
    });
  });
});

describe("masking", () => {
  const xml = (executorXml: string) => new Masker().execution({ ...run, executorXml }).executorXml;

  test.each([
    [
      "<a><sql>x canary1</sql><password>canary1</password></a>",
      "<a><sql>x ***</sql><password>***</password></a>",
    ],
    ["<a><password><![CDATA[<canary>]]></password></a>", "<a><password>***</password></a>"],
    [
      "<url>https://me:canary@host/?a=1&amp;token=canary2</url>",
      "<url>https://me:***@host/?a=1&#38;token=***</url>",
    ],
    [
      "<p><name>DB_PASSWORD</name><description/><default_value>c</default_value></p>",
      "<p><name>DB_PASSWORD</name><description/><default_value>***</default_value></p>",
    ],
    ["<script>var apiKey = 'canary1';</script>", "<script>var apiKey = '***';</script>"],
  ])("hides the secret in %s", (given, masked) => expect(xml(given)).toBe(masked));

  test.each([
    "<a><password>${PASSWORD}</password><use_password>Y</use_password></a>",
    "<p><name>YEAR</name><value>2026</value><key>id</key></p>",
  ])("leaves %s", (given) => expect(xml(given)).toBe(given));

  test("hides a short password in logs, but not the ordinary word in a setting", () => {
    const masker = new Masker();
    const metadataJson = JSON.stringify([
      { password: "hop", databaseName: "hop" },
      { name: "API_KEY", value: "canary1" },
      { password: "Encrypted 2be98afc86aa7f2e4cb1aa265cd86aac8" },
    ]);
    expect(JSON.parse(masker.execution({ ...run, metadataJson }).metadataJson ?? "")).toEqual([
      { password: "***", databaseName: "hop" },
      { name: "API_KEY", value: "***" },
      { password: "***" },
    ]);
    expect(masker.text("hop, shop, cluster, canary1")).toBe("***, shop, ***, ***");
  });

  test("is quick on a long, unclosed document", () => {
    const long = `<a>${"<![CDATA[x]]>".repeat(40)}<b>`;
    expect(xml(long)).toBe(long);
  });
});

describe("metadata", () => {
  test("a project's location opens by name, with its variables resolved", () => {
    const content = metadataOf({
      name: "runs",
      kind: "local-folder",
      values: { rootFolder: "${ROOT}", dataLoggingInterval: "${EVERY}" },
    });
    const files = { "metadata/execution-info-location/runs.json": JSON.stringify(content) };
    const context = contextOf(files, { variables: { ROOT: "runs", EVERY: "250" } });
    expect(locationNames(context)).toEqual(["runs"]);
    expect(openLocation("runs", context).logging).toEqual({
      delayMillis: 2000,
      intervalMillis: 250,
      size: 1000,
    });
    expect(() => openLocation("runs", contextOf(files, { variables: { EVERY: "1" } }))).toThrow(
      'Location "runs": The variable ROOT is not set.',
    );
    expect(() => openLocation("runs", contextOf(files, { variables: { EVERY: "soon" } }))).toThrow(
      'dataLoggingInterval is "soon"',
    );
    expect(() => locationFrom({ name: "x", executionInfoLocation: { other: {} } }, context)).toThrow(
      "Its type other is not supported.",
    );
  });

  test.each(LOCATION_KINDS)(
    "the form of $id keeps its values, and the keys that it does not show",
    ({ id, settings }) => {
      const values = Object.fromEntries(
        settings.map(({ key, type }) => [key, type === "flag" ? false : `\${${key}}`]),
      );
      const content = metadataOf(
        { name: "a", kind: id, values },
        { virtualPath: "/x", executionInfoLocation: { [id]: { later: "1" } } },
      );
      expect(content).toMatchObject({
        virtualPath: "/x",
        executionInfoLocation: { [id]: { pluginId: id, later: "1" } },
      });
      expect(formOf(content)).toMatchObject({ name: "a", kind: id, values });
    },
  );
});
