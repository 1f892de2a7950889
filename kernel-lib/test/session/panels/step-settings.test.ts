import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isProduction } from "../../../src/pipeline/hop-config";
import { newSession } from "../../support/built";
import { csvSource, SAVE } from "../../support/jobs";
import { folderWith, grid, savePipeline } from "../../support/pipelines";

const { session } = newSession();

const ask = (file: string, method: string, params: object, settings = {}) =>
  session.answer(
    { panel: "pipeline", method, params: { target: { origin: { file }, settings }, ...params } },
    new AbortController().signal,
  );

async function shown(file: string, name: string) {
  const settings = await ask(file, "settings", { name });
  return Object.fromEntries(settings.shown.map(({ caption, text }) => [caption, text]));
}

test("a transform's declaration says which settings are shown", async () => {
  const text = (leftvalue: string, text: string) => ({ leftvalue, value: { type: "String", text } });
  const either = [text("a", "x"), { operator: "OR", leftvalue: "b", function: "IS NULL" }];
  const condition = [
    { leftvalue: "n", function: ">", value: { type: "Integer", text: " 5" } },
    { operator: "AND", negated: true, conditions: { condition: either } },
  ];
  const file = savePipeline({
    transforms: {
      Read: { type: "TableInput", connection: "db", sql: "select *\nfrom ${TABLE}" },
      Filter: { type: "FilterRows", compare: { condition: { conditions: { condition } } } },
      Sum: {
        type: "Calculator",
        calculation: [
          { field_name: "c", calc_type: "ADD", field_a: "a", field_b: "b" },
          { field_name: "d", calc_type: "ABS", field_a: "c" },
        ],
      },
      Sort: { type: "SortRows", fields: { field: [{ name: "a", ascending: true }, { name: "b" }] } },
      Other: { type: "Unheard", mode: "fast", more: { depth: 2, unset: null } },
    },
  });
  expect(await shown(file, "Read")).toEqual({ Connection: "db", SQL: "select *\nfrom ${TABLE}" });
  expect(await shown(file, "Filter")).toEqual({
    Condition: 'n > 5\nAND NOT (\n  a = "x"\n  OR b IS NULL\n)',
  });
  expect(await shown(file, "Sum")).toEqual({ Calculations: "c = ADD(a, b)\nd = ABS(c)" });
  expect(await shown(file, "Sort")).toEqual({ Keys: "a\nb descending" });
  expect((await ask(file, "settings", { name: "Other" })).all).toMatch(/mode: fast\nmore\n {2}depth: 2$/);
});

test("settings hold no secret, and keep the names of variables", async () => {
  const file = savePipeline({
    transforms: {
      Call: { type: "Rest", url: "https://me:canary1@host/?api_key=canary2x", httpPassword: "canary3" },
      Sql: { type: "ExecSql", sql: "create user a password 'canary4'" },
      Set: { type: "Constant", fields: { field: { name: "password", type: "String", nullif: "canary5" } } },
      Other: { type: "Unheard", password: "7", proxyPassword: "${PROXY_PASSWORD}" },
    },
  });
  const all = await Promise.all(
    ["Call", "Sql", "Set", "Other"].map((name) => ask(file, "settings", { name })),
  );
  expect(JSON.stringify(all)).not.toContain("canary");
  expect(all[3].all).toContain("password: ***\nproxyPassword: ${PROXY_PASSWORD}");
});

test("the fields that a transform adds and removes, also in copies and beside a lookup", async () => {
  const file = savePipeline({
    transforms: {
      Left: grid(["k", "a"], [["1", "x"]]),
      Right: grid(["k", "b", "unused"], [["1", "y", "z"]]),
      Lookup: {
        type: "StreamLookup",
        from: "Right",
        lookup: { key: { name: "k", field: "k" }, value: { name: "b", type: "String" } },
      },
      Drop: { type: "SelectValues", copies: 2, fields: { remove: { name: "a" } } },
    },
    hops: ["Left > Lookup > Drop", "Right > Lookup"],
  });
  const changes = (name: string) => ask(file, "fieldChanges", { name });
  expect(await changes("Lookup")).toEqual({ added: [{ name: "b", type: "String" }], removed: [], count: 3 });
  expect(await changes("Drop")).toEqual({ added: [], removed: [{ name: "a", type: "String" }], count: 2 });
});

test("an environment is for Production by its name in Hop, or by its file", () => {
  const lifecycleEnvironments = [
    { name: "live", purpose: "Produktion", configurationFiles: ["C:\\etl\\live-config.json"] },
    { name: "prod-like", purpose: "Testing" },
  ];
  const folder = folderWith({
    "hop-config.json": JSON.stringify({ projectsConfig: { lifecycleEnvironments } }),
    "live-config.json": "{}",
  });
  const place = { hopConfigFolder: folder, workingFolder: folder };
  const names = ["live", "live-config.json", "prod-like", "absent.json", undefined];
  expect(names.map((name) => isProduction(name, place))).toEqual([true, true, false, false, false]);
});

test("the kernel writes to Production only for a page that has asked its user", async () => {
  const file = savePipeline(
    { transforms: { Source: csvSource(), Save: SAVE } },
    { "data.csv": "id;name\n1;a\n", "prod.json": '{ "purpose": "Production" }' },
  );
  const settings = { environment: join(dirname(file), "prod.json") };
  const { revision, places } = await ask(file, "describe", {}, settings);
  const { place } = places.find(({ access }) => access === "writes");
  const run = { call: "run", options: {} };
  for (const action of [run, { call: "record", options: { write: ["Save"] } }])
    await expect(ask(file, "run", { title: "Run", action, revision }, settings)).rejects.toThrow(
      "Production",
    );
  expect(existsSync(place)).toBe(false);
  await ask(file, "run", { title: "Run", action: run, revision, isConfirmed: true }, settings);
  expect(existsSync(place)).toBe(true);
});
