import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { newState } from "../../src/executions/documents";
import { folderWith } from "../support/pipelines";
import { expectNightly, FIXTURES } from "./support/hop-records";
import { execution, folderPlace, metadataFor, names, open, record } from "./support/locations";
import { DIST, until } from "../support/built";

const CACHING = "caching-file-location";

function copyOf(fixture: string) {
  const root = folderWith();
  cpSync(join(FIXTURES, fixture), root, { recursive: true });
  return root;
}

describe.each([
  ["local-folder", "file", (id: string) => join(id, "execution.json")],
  [CACHING, "caching-file", (id: string) => `${id}.json`],
])("%s", (kind, fixture, fileOf) => {
  test("opens what a real Hop wrote, without its secrets, and deletes all of it", async () => {
    const root = copyOf(fixture);
    const location = open(folderPlace(kind, root));
    await expectNightly(location);
    await location.deleteBefore(Date.UTC(2100, 0));
    expect(readdirSync(root)).toEqual([]);
  });

  test("a pipeline's log hides what only its workflow shows to be a secret", async () => {
    const root = copyOf(fixture);
    const { id = "" } = (await open(folderPlace(kind, root)).last("Pipeline", "places")) ?? {};
    const file = join(root, kind === CACHING ? fileOf(id) : join(id, "state.json"));
    writeFileSync(file, readFileSync(file, "utf8").replace("Finished processing", "Sent canary-token-91"));
    expect(await open(folderPlace(kind, root)).log(id)).toContain("Sent ***");
  });

  test("a damaged record is named and left out, and a byte-order mark is none", async () => {
    const root = folderWith();
    const writer = open(folderPlace(kind, root));
    const [marked, cut] = [await record(writer, "marked"), await record(writer, "cut")].map(({ id }) =>
      fileOf(id),
    );
    writeFileSync(join(root, marked), `\ufeff${readFileSync(join(root, marked), "utf8")}`);
    writeFileSync(join(root, cut), '{"password": "canary');
    expect(await open(folderPlace(kind, root)).list()).toMatchObject({
      items: [{ name: "marked" }],
      faults: [`${cut} is not valid JSON.`],
    });
  });

  test("an id in a record never becomes a path", async () => {
    const root = folderWith({ "outside.json": "mine", "outside/execution.json": "mine" });
    const place = folderPlace(kind, join(root, "runs"));
    const { id } = await record(open(place), "a");
    const file = join(root, "runs", fileOf(id));
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(id, "../outside"));
    await expect(open(place).register(execution("b", { id: "../outside" }))).rejects.toThrow(
      "An id has up to 100",
    );
    expect(await open(place).deleteBefore(Date.now())).toMatchObject([{ id }]);
    expect(readdirSync(root, { recursive: true }).sort()).toEqual([
      "outside",
      "outside.json",
      "outside/execution.json",
      "runs",
    ]);
  });

  test("looking makes no folder, and neither does writing unless the location says so", async () => {
    const root = join(folderWith(), "absent");
    expect(await names(open(folderPlace(kind, root)))).toEqual([]);
    const strict = open(folderPlace(kind, root, { createParentFolder: undefined }));
    await expect(strict.list()).rejects.toThrow(`Location "history": ${root} does not exist.`);
    await expect(strict.register(execution("a"))).rejects.toThrow(`${root} does not exist.`);
    expect(existsSync(root)).toBe(false);
  });

  test.each(["db-volume:///executions", "sftp://me:canary@host/runs", "gs://bucket"])(
    "refuses %s by name",
    (root) => {
      expect(() => open(folderPlace(kind, root))).toThrow(
        `Location "history": Its root folder uses ${root.split(":")[0]}:, and only a local path, file: and s3: are supported.`,
      );
    },
  );
});

test("a log hides a password that the project encrypts with a seed of its own", async () => {
  const seed = 1234567890123456789n;
  const encrypted = `Encrypted ${(BigInt(`0x${Buffer.from("canary-seeded").toString("hex")}`) ^ seed).toString(16)}`;
  const variables = { HOP_TWO_WAY_PASSWORD_ENCODER_SEED: String(seed), DB_PASSWORD: encrypted };
  const location = open(folderPlace("local-folder"), { variables });
  const { id } = await record(location, "a", {}, { loggingText: "Sent canary-seeded" });
  expect(await location.log(id)).toBe("Sent ***");
});

describe("a caching location", () => {
  async function running(settings: object, log?: (message: string) => void) {
    const root = join(folderWith(), "runs");
    const [location, run] = [open(folderPlace(CACHING, root, settings), { log }), execution("a")];
    await location.register(run);
    const file = join(root, `${run.id}.json`);
    const update = (loggingText: string) =>
      location.updateState(newState(run, { statusDescription: "Running", loggingText }));
    return { root, location, run, file, update, stored: () => JSON.parse(readFileSync(file, "utf8")) };
  }

  test("holds updates back for the persistence delay, or until it is closed", async () => {
    const patient = await running({ persistenceDelay: "3600000" });
    const eager = await running({ persistenceDelay: "20" });
    for (const { update } of [patient, eager]) await update("held");
    await until(() => eager.stored().executionState?.loggingText === "held");
    expect(patient.stored().executionState).toBeNull();
    await patient.location.close();
    expect(patient.stored().executionState.loggingText).toBe("held");
  });

  test.each([
    ["3600000", "a"],
    ["0", "renamed"],
  ])("with a maximum cache age of %s ms, the run is named %s", async (maxCacheAge, name) => {
    const { location, file, update, stored } = await running({ maxCacheAge });
    writeFileSync(file, JSON.stringify({ ...stored(), name: "renamed" }));
    await setTimeout(20);
    await update("later");
    await location.flush();
    expect(stored().name).toBe(name);
  });

  test("keeps the children that another process added", async () => {
    const { root, location, run, update } = await running({});
    const other = open(folderPlace(CACHING, root));
    await other.register(execution("Source", { executionType: "Transform", parentId: run.id }));
    await other.close();
    await update("later");
    expect(await location.children(run.id)).toMatchObject([{ name: "Source" }]);
  });

  test("reports a delayed write that fails, and makes up for it", async () => {
    const logged: string[] = [];
    const { root, update, stored } = await running({ persistenceDelay: "0" }, (message) =>
      logged.push(message),
    );
    renameSync(root, `${root}-away`);
    writeFileSync(root, "");
    await update("late");
    await until(() => logged.length > 0);
    expect(logged[0]).toMatch(/^A run's record is not saved yet: /);
    renameSync(root, `${root}-file`);
    renameSync(`${root}-away`, root);
    await until(() => stored().executionState?.loggingText === "late");
  });

  test("flushes when the process ends without closing it", async () => {
    const place = folderPlace(CACHING, folderWith(), { persistenceDelay: "3600000" });
    const run = execution("a");
    const documents = [
      metadataFor(place),
      run,
      newState(run, { statusDescription: "Running", loggingText: "last words" }),
    ];
    const script = `
      const [content, run, state] = ${JSON.stringify(documents)};
      const variables = new (require("./pipeline/variables").Variables)(new Map());
      const location = require("./executions/open-location").locationFrom(content, { variables, environment: { timeZone: "UTC" }, workingFolder: "." });
      location.register(run).then(() => location.updateState(state));`;
    execFileSync(process.execPath, ["-e", script], { cwd: DIST });
    expect(await open(place).log(run.id)).toBe("last words");
  });
});
