import { join } from "node:path";
import type { Location } from "../../../src/executions/location";
import { valueText } from "../../../src/values/cell-text";

export const FIXTURES = join(__dirname, "..", "fixtures");

/** Checks what a real Hop recorded of fixtures/project/nightly.hwf. */
export async function expectNightly(location: Location) {
  const { items, faults } = await location.list();
  expect([items, faults]).toMatchObject([
    [
      { name: "places", status: "finished" },
      { name: "nightly", status: "finished" },
    ],
    [],
  ]);
  const [pipeline, workflow] = items;
  const [record, [data]] = [await location.get(pipeline.id), await location.data(pipeline.id)];
  expect(record?.execution).toMatchObject({
    runConfigurationName: "recorded",
    logLevel: "BASIC",
    executorXml: expect.stringContaining("<name>Source</name>"),
  });
  expect(record?.state?.metrics).toContainEqual({
    componentName: "Result",
    componentCopy: "0",
    metrics: expect.objectContaining({ Read: 3, Written: 3 }),
  });
  expect(JSON.parse(record?.execution.metadataJson ?? "").rdbms).toContainEqual(
    expect.objectContaining({
      rdbms: { POSTGRESQL: expect.objectContaining({ username: "loader", password: "***" }) },
    }),
  );

  const texts = (setKey: string) =>
    data.sets
      .find(({ meta }) => meta.setKey === setKey)
      ?.rows.map((row) => row.map((value) => valueText(value, "Europe/Zurich")));
  expect(data.fault).toBeUndefined();
  expect(texts("FirstOutput/Source.0")).toEqual([
    [
      "1",
      "Bern",
      "540.5",
      "51.62",
      "1991-08-01 00:00:00",
      "2026-03-01 12:00:00.123",
      "true",
      "SRID=2056;POINT(2600000 1200000)",
    ],
    [
      "2",
      "Zürich",
      "408.0",
      "87.88",
      "1918-07-24 00:00:00",
      "2026-07-01 08:30:00",
      "false",
      "SRID=2056;POINT(2683000 1248000)",
    ],
    ["3", "Chur", null, null, null, null, null, null],
  ]);
  expect(texts("Result.0: MaxValue-value-name")).toEqual([["Zürich"]]);

  const actions = await location.children(workflow.id);
  expect(actions.map(({ name, status }) => [name, status])).toEqual(
    ["Start", "Set token", "Tell", "Load places"].map((name) => [name, "finished"]),
  );
  expect(await location.children(actions.map(({ id }) => id))).toMatchObject([{ id: pipeline.id }]);
  expect((await location.children(pipeline.id)).map(({ name }) => name).sort()).toEqual(["Result", "Source"]);
  const [whole, results] = [await location.get(workflow.id), await location.data(workflow.id)];
  expect(results.flatMap(({ sets }) => sets.flatMap(({ rows }) => rows))).toEqual(
    expect.arrayContaining([
      ["API_TOKEN", "***"],
      ["CANTON", "SO"],
    ]),
  );
  expect(whole?.state?.loggingText).toContain("Loading SO with ***");
  expect(JSON.stringify([record, whole, results])).not.toMatch(/canary|Encrypted \w/);
}
