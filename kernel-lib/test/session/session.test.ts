import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect as show } from "node:util";
import { RESULT_MIME_TYPE, type SavedResult } from "../../src/protocol/result";
import { WHOLE_VIEW } from "../../src/protocol/view";
import type { Call } from "../../src/session/calls";
import { toMimeBundle } from "../../src/session/display";
import { readCaches } from "../../src/store/cache-folder";
import { newSession, script, until } from "../support/built";
import { counting, csvSource, DUMMY, SAVE } from "../support/jobs";
import { folderWith, grid, savePipeline } from "../support/pipelines";
import { savedResultOf } from "../support/outputs";
import { PICTURES_MIME_TYPE } from "../../src/protocol/markup";

const { session, loadPipeline, inspect, record, replay, run, caches } = newSession();
const never = new AbortController().signal;
const endless = savePipeline({ transforms: counting() });
const places = savePipeline({
  transforms: {
    Source: grid(
      ["id:Integer", "name", "geometry"],
      [
        [9007199254740993n, "=cmd|' /C calc'!A0", "SRID=2056;POINT(2600000 1200000)"],
        [2, 'Zürich, "city"', null],
        [3, "<img src=x onerror=alert(1)>", "broken"],
        [-4, null, "SRID=2056;LINESTRING(2600000 1200000,2600100 1200100)"],
      ],
    ),
  },
});
const idsOf = (rows: { id?: unknown }[]) => rows.map(({ id }) => id);

/** Settles when the next call has shown progress. */
function progressOfNextCall() {
  return new Promise((running) => session.onCall((call) => call.onProgress(running)));
}

describe("rows in code", () => {
  test("rows, query and selection", async () => {
    const [layer] = (await inspect(places, "Source")).layers;
    expect((await layer.rows())[1]).toEqual({ id: 2n, name: 'Zürich, "city"', geometry: null });
    expect(idsOf(await layer.rows({ offset: 1, limit: 2 }))).toEqual([2n, 3n]);
    expect(
      idsOf(await layer.query({ where: { id: { lt: 100 } }, sort: [{ field: "ID", descending: true }] })),
    ).toEqual([3n, 2n, -4n]);
    expect(idsOf(await layer.query({ search: "ZÜR" }))).toEqual([2n]);
    expect(await layer.selection()).toEqual([]);

    const view = {
      ...WHOLE_VIEW,
      sort: [{ field: 0, descending: false }],
      filters: [{ field: 1, operator: "notNull" as const }],
    };
    await session.answer({ layer: layer.id, method: "setState", params: { view, selection: [3, 1] } }, never);
    expect(idsOf(await layer.query())).toEqual([2n, 3n, 9007199254740993n]);
    expect(idsOf(await layer.selection())).toEqual([2n, -4n]);
    const file = join(folderWith(), "view.jsonl");
    expect(await layer.export(file)).toMatchObject({ rows: 3 });
    expect(
      readFileSync(file, "utf8")
        .split("\n")
        .map((line) => line.split(",")[0]),
    ).toEqual(['{"id":2', '{"id":3', '{"id":9007199254740993', ""]);
  });

  test("iterating streams any number of rows, and may stop early", async () => {
    const [layer] = (await record(savePipeline({ transforms: counting(5000) }), "Source")).layers;
    let sum = 0n;
    for await (const { id } of layer.rows()) sum += id as bigint;
    expect(sum).toBe(12_502_500n);
    for await (const { id } of layer.query({ sort: [{ field: "id", descending: true }] })) {
      expect(id).toBe(5000n);
      break;
    }
  });

  test("a long value is exported whole", async () => {
    const wkt = `LINESTRING(${"1 2,".repeat(5000)}3 4)`;
    const file = savePipeline({ transforms: { Source: grid(["wkt"], [[wkt]]) } });
    const [layer] = (await inspect(file, "Source")).layers;
    const exported = await layer.export(join(folderWith(), "rows.csv"));
    expect(readFileSync(exported.file, "utf8")).toContain(`"${wkt}"`);
  });

  test("CSV is safe in a spreadsheet, and a failed export leaves the old file", async () => {
    const [layer] = (await inspect(places, "Source")).layers;
    const folder = folderWith({ "rows.csv": "old" });
    await expect(layer.export(join(folder, "rows.csv"), { where: { id: "x" } })).rejects.toThrow(
      "does not fit",
    );
    await expect(layer.export(join(folder, "rows.docx"))).rejects.toThrow("must end in one of .csv");
    expect([readdirSync(folder), readFileSync(join(folder, "rows.csv"), "utf8")]).toEqual([
      ["rows.csv"],
      "old",
    ]);
    await layer.export(join(folder, "rows.csv"));
    expect(readFileSync(join(folder, "rows.csv"), "utf8").split("\r\n")).toEqual([
      "\ufeffid,name,geometry",
      `9007199254740993,'=cmd|' /C calc'!A0,"SRID=2056;POINT(2600000 1200000)"`,
      '2,"Zürich, ""city""",',
      "3,<img src=x onerror=alert(1)>,broken",
      '-4,,"SRID=2056;LINESTRING(2600000 1200000,2600100 1200100)"',
      "",
    ]);
  });
});

describe("the output", () => {
  test("has a snapshot, a script-free map and table, and text", async () => {
    const bundle = await (await inspect(places, "Source"))[toMimeBundle]();
    const [layer] = (bundle[RESULT_MIME_TYPE] as SavedResult).layers;
    expect([layer.rows.length, layer.info.geometryFields, Object.keys(layer.crs)]).toEqual([
      4,
      [2],
      ["2056"],
    ]);
    expect(bundle[PICTURES_MIME_TYPE]).toEqual([
      expect.stringMatching(/^<svg .*<path fill="none"[^>]* d="M\d.*<\/svg>$/),
    ]);
    expect(bundle["text/html"]).toContain("<table>");
    expect(bundle["text/html"]).not.toMatch(/<img|<script/);
    expect(bundle["text/plain"]).toMatch(
      /Source · MAIN · sample: all 4 rows · completed[^]*9007199254740993/,
    );
  });

  test("holds at most 1,000 rows and 1 MB over all its layers", async () => {
    const wide = {
      type: "Constant",
      fields: { field: { name: "text", type: "String", nullif: "x".repeat(20_000) } },
    };
    const file = savePipeline({ transforms: { ...counting(3000), Narrow: DUMMY, Wide: wide } });
    const saved = (names: string[]) => savedResultOf(record(file, names));
    expect((await saved(["Source", "Narrow"])).layers.map(({ rows }) => rows.length)).toEqual([500, 500]);
    const size = Buffer.byteLength(JSON.stringify(await saved(["Source", "Wide"])));
    expect([size > 900_000, size <= 1_000_000]).toEqual([true, true]);
  });

  test("shows no password, not even one that a row holds", async () => {
    const file = savePipeline({
      transforms: { Source: grid(["note"], [["it is canary"], ["ftp://me:other@host"]]) },
    });
    const pipeline = await loadPipeline(file, { parameters: { DB_PASSWORD: "canary" } });
    const result = await inspect(pipeline, "Source", { where: { note: { ne: "canary" } } });
    const shown = [
      show(pipeline, { depth: 9, showHidden: true }),
      show(result),
      await pipeline[toMimeBundle](),
      await result[toMimeBundle](),
    ];
    expect(JSON.stringify(shown)).not.toMatch(/canary|me:other/);
    expect(await result.layers[0].rows({ limit: 1 })).toEqual([{ note: "it is canary" }]);
  });

  test("of a pipeline is its graph", async () => {
    const pipeline = await loadPipeline(
      savePipeline({ transforms: { "<b>": grid([], []), Odd: { type: "Drools" }, Save: SAVE } }),
    );
    const bundle = await pipeline[toMimeBundle]();
    expect(bundle["text/plain"]).toBe(
      "test.hpl\n  <b> (DataGrid) → Odd\n  Odd (Drools, needs Hop) → Save\n  Save (TextFileOutput, writes)",
    );
    expect(String(bundle[PICTURES_MIME_TYPE])).toMatch(/<svg.*&#60;b&#62;/);
  });
});

describe("calls", () => {
  test("run in the order made, awaited or not", async () => {
    const file = savePipeline({ transforms: { ...counting(3), Result: DUMMY } });
    const made: Call[] = [];
    session.onCall((call) => made.push(call));
    void record(file, "Source");
    expect((await replay(file, { from: "Result" })).layer("result").rowCount).toBe(3);
    expect(made.slice(0, 2).map(({ consumed }) => consumed)).toEqual([false, true]);
  });

  test("say that a parameter is undefined, as from an unset environment variable", () =>
    expect(loadPipeline(places, { parameters: { DB_PASSWORD: undefined as never } })).rejects.toThrow(
      "The option parameters.DB_PASSWORD is wrong. It is undefined, and must be a text, a number or a boolean.",
    ));

  test.each([
    [{ sise: 5 }, 'no option "sise". Did you mean "size"?'],
    [{ size: 0 }, "The option size is wrong"],
    [{ bbox: [5, 0, 1, 1] }, "min x, min y, max x, max y"],
    [{ write: ["Save"] }, "write needs a run to the end"],
    [{ where: { id: { above: 1 } } }, 'where.id has "above"'],
  ])("refuse %j", (options, message) =>
    expect(inspect(places, "Source", options as never)).rejects.toThrow(message),
  );

  test("a failure rejects with the rows before it", async () => {
    const file = savePipeline({ transforms: { Source: csvSource() } }, { "data.csv": "id;name\n1;a\nx;b\n" });
    const error = await inspect(file, "Source").catch((thrown) => thrown);
    expect([error.result.status.ending, await error.result.layers[0].rows()]).toEqual([
      "failed",
      [{ id: 1n, name: "a" }],
    ]);
  });

  test("a timeout ends a sample, and fails a run", async () => {
    expect((await inspect(endless, "Source", { mode: "random", timeout: 0.2 })).status.ending).toBe(
      "timeout",
    );
    await expect(run(endless, { timeout: 0.2 })).rejects.toThrow(/^Timeout after/);
  });

  test("the widget is answered during a run, and an interrupt cancels that and the calls behind it", async () => {
    const [{ id }] = (await inspect(places, "Source")).layers;
    const running = progressOfNextCall();
    const outcomes = Promise.allSettled([
      inspect(endless, "Source", { mode: "last" }),
      inspect(places, "Source"),
    ]);
    await running;
    expect(
      await session.answer(
        { layer: id, method: "page", params: { view: WHOLE_VIEW, offset: 0, limit: 1 } },
        never,
      ),
    ).toMatchObject({ total: 4 });
    session.cancelCalls();
    const [first, second] = (await outcomes) as PromiseRejectedResult[];
    expect([first.reason.result.status.ending, second.reason.message]).toEqual(["cancelled", "Cancelled."]);
  });

  test("a run that does not stop is killed, and samples outlive both processes", async () => {
    const [layer] = (await inspect(places, "Source")).layers;
    const controller = new AbortController();
    const running = progressOfNextCall();
    const stuck = inspect(endless, "Source", { mode: "last", signal: controller.signal });
    await running;
    session.runner.start().kill("SIGSTOP");
    controller.abort();
    await expect(stuck).rejects.toThrow("Cancelled.");
    await session.querier.stop();
    expect(await layer.rows()).toHaveLength(4);
    expect((await inspect(places, "Source")).status.ending).toBe("completed");
  });

  test("a crashed run says so", async () => {
    const running = progressOfNextCall();
    const crashing = run(endless);
    await running;
    session.runner.start().kill("SIGKILL");
    await expect(crashing).rejects.toThrow("The process that runs pipelines ended unexpectedly (SIGKILL)");
  });
});

describe("caches", () => {
  test("are protected while open, here or in a widget, and another kernel opens them by id", async () => {
    const file = savePipeline({ transforms: { Source: csvSource() } }, { "data.csv": "id;name\n1;a\n" });
    const result = await record(file);
    const [cache] = await caches(file);
    expect(cache).toMatchObject({
      id: result.layers[0].id,
      state: "complete",
      rowCount: 1,
      open: true,
      freshness: { state: "fresh" },
    });
    const other = newSession({ HOP_INSPECTOR_CACHE: session.cache.root });
    const ask = (method: "open" | "close", layer = cache.id) =>
      other.session.answer({ layer, method }, never);
    expect([
      await ask("open"),
      await ask("open", "../work"),
      await ask("open", "sample-0000000000000000"),
    ]).toEqual([true, false, false]);

    await result.close();
    await expect(result.layers[0].rows()).rejects.toThrow("The layer is closed");
    await expect(cache.delete()).rejects.toThrow("is open, here or in another kernel");
    await ask("close");
    writeFileSync(join(file, "../data.csv"), "id;name\n2;b\n");
    const [stale] = await other.caches(file);
    expect(stale.freshness).toEqual({
      state: "stale",
      reasons: ['the file data.csv, which "Source" reads, changed'],
    });
    const viewed = await stale.view();
    expect(await viewed.layers[0].rows()).toEqual([{ id: 1n, name: "a" }]);
    await viewed.close();
    await cache.delete();
    expect(await caches(file)).toEqual([]);
  });

  test("a kernel carries on when its cache folder is deleted by hand", async () => {
    const before = await record(places);
    rmSync(session.cache.root, { recursive: true });
    await expect(before.layers[0].rows()).rejects.toThrow("The layer is closed. Run its cell again.");
    expect(await (await record(places)).layers[0].rows()).toHaveLength(4);
  });

  test("a script ends by itself, and leaves no temporary file", async () => {
    const cache = folderWith();
    expect(
      await script(
        `return (await inspect(${JSON.stringify(places)}, "Source")).layers[0].rows({ offset: 1, limit: 1 })`,
        { cache },
      ),
    ).toMatchObject([{ id: 2 }]);
    await until(() => readdirSync(join(cache, "work")).length === 0);
    expect((await readCaches(join(cache, "caches"))).caches).toEqual([]);
  });
});
