import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MetadataForms } from "../../src/executions/forms/metadata-forms";
import { OpenScope } from "../../src/executions/history/scope";
import { connectionFiles } from "../support/databases";
import { folderWith, sourceOf } from "../support/pipelines";
import { locationFile, metadataFile } from "../session/history/support";

function projectWith(files: Record<string, string> = {}) {
  const home = folderWith({ "project-config.json": "{}", ...files });
  const forms = new MetadataForms(
    new OpenScope({ source: sourceOf(join(home, "any.hpl")), isOfPipeline: false, cacheRoot: home }),
  );
  const path = (name: string) => join(home, "metadata", `execution-${name}.json`);
  return { home, forms, path, stored: (name: string) => JSON.parse(readFileSync(path(name), "utf8")) };
}

test("a location keeps its secrets and unknown keys, and shows no secret", async () => {
  const settings = {
    url: "https://me:canary-url@127.0.0.1",
    password: "canary",
    indexName: "runs",
    maxCacheSize: "9",
  };
  const { forms, stored } = projectWith({
    ...locationFile("search", "opensearch-location", settings, { virtualPath: "a/b" }),
    ...locationFile("elastic", "elastic-location", { apiKey: "${API_KEY}" }),
  });
  const form = forms.read("location", "search");
  expect(JSON.stringify([form, forms.catalog()])).not.toContain("canary");
  expect(forms.read("location", "elastic").values.apiKey).toBe("${API_KEY}");

  const saved = await forms.save({ ...form, values: { ...form.values, indexName: "other" } });
  expect(stored("info-location/search")).toMatchObject({
    virtualPath: "a/b",
    executionInfoLocation: { "opensearch-location": { ...settings, indexName: "other" } },
  });
  await forms.save({ ...saved, values: { ...saved.values, password: "" } });
  expect(stored("info-location/search").executionInfoLocation["opensearch-location"].password).toBe("");
});

test("a profile keeps the samplers and keys that the form lacks", async () => {
  const [first, last] = ["FirstRowsExecutionDataSampler", "LastRowsExecutionDataSampler"];
  const sampler = [
    { Custom: { depth: "2" } },
    { [first]: { sampleSize: "${N}", odd: "kept" } },
    { [last]: {} },
  ];
  const { forms, stored } = projectWith(
    metadataFile("execution-data-profile", { name: "p", sampler, extra: 1 }),
  );
  const form = forms.read("profile", "p");
  await forms.save({
    ...form,
    values: { ...form.values, [last]: false, RandomRowsExecutionDataSampler: true, avroValueLimit: "0" },
  });
  expect(stored("data-profile/p")).toEqual({
    ...{ name: "p", extra: 1, avroValueLimit: "0" },
    sampler: [...sampler.slice(0, 2), { RandomRowsExecutionDataSampler: { sampleSize: "100" } }],
  });
});

test("a form that is wrong, late or a namesake writes nothing", async () => {
  const { home, forms, path } = projectWith();
  const form = {
    subject: "location",
    name: "runs",
    kind: "local-folder",
    values: { rootFolder: "runs" },
  } as const;
  for (const name of ["", "../up", "a:b", "dot."])
    await expect(forms.save({ ...form, name })).rejects.toThrow("file name");
  await expect(forms.save({ ...form, values: {} })).rejects.toThrow('"Root folder" must not be empty');
  await expect(forms.save({ ...form, values: { ...form.values, dataLoggingDelay: "2 s" } })).rejects.toThrow(
    "whole number",
  );
  expect(readdirSync(home)).toEqual(["project-config.json"]);

  const saved = await forms.save(form);
  await expect(forms.save({ ...form, name: "RUNS" })).rejects.toThrow("already");
  writeFileSync(path("info-location/runs"), '{ "name": "runs" }');
  await expect(forms.save(saved)).rejects.toThrow("has changed since it was read");
  expect(readdirSync(join(home, "metadata/execution-info-location"))).toEqual(["runs.json"]);
});

test("a new file with a secret is for its owner alone", async () => {
  const { forms, path } = projectWith();
  await forms.save({
    subject: "location",
    name: "e",
    kind: "elastic-location",
    values: { url: "u", indexName: "i", apiKey: "canary" },
  });
  expect(statSync(path("info-location/e")).mode & 0o777).toBe(0o600);
});

test("an unsaved form gives its DDL", () => {
  const { forms } = projectWith(
    connectionFiles({ pluginId: "POSTGRESQL", hostname: "127.0.0.1", databaseName: "d" }),
  );
  const values = { connection: "db", tableName: "runs" };
  expect(
    forms.location({ subject: "location", name: "", kind: "caching-database-location", values }).ddl(),
  ).toMatch(/CREATE TABLE "?runs/);
});
