import fc from "fast-check";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CLI, newSession, script, startNode, until } from "../support/built";
import { counting, DUMMY } from "../support/jobs";
import { folderWith, savePipeline } from "../support/pipelines";

/** Several parts. */
const ROWS = 1_500_000;

test("a recording that is killed at any moment is never taken for complete", async () => {
  const cache = folderWith({ "caches/other": "" });
  const file = savePipeline({ transforms: { ...counting(ROWS), Result: DUMMY } });
  const steps = () => readdirSync(join(cache, "caches"), { recursive: true }).length;
  // Moments are counted in files written, so that they spread over the recording on a machine of any speed.
  const delays = fc.sample(fc.noBias(fc.nat(60)), { seed: 1, numRuns: 10 });
  for (const [round, delay] of delays.entries()) {
    const before = steps();
    const { child, ended, signalGroup } = startNode([CLI, "record", file, "Source"], { cache });
    await until(() => steps() > before + (round % 6) || child.exitCode !== null);
    await sleep(delay);
    if (child.exitCode === null) signalGroup("SIGKILL");
    await ended;
  }

  const { caches, replay } = newSession({ HOP_INSPECTOR_CACHE: cache });
  const listed = await caches();
  expect(listed.filter(({ state, rowCount }) => state === "incomplete" && rowCount! > 0)).not.toEqual([]);
  expect(listed.filter(({ open }) => open)).toEqual([]);
  expect(readdirSync(join(cache, "work"))).toHaveLength(1);
  for (const entry of listed.filter(({ state }) => state !== "damaged")) {
    const [layer] = (await entry.view()).layers;
    const last = await layer.rows({ offset: Math.max(0, layer.rowCount - 1) });
    expect(last).toEqual(layer.rowCount > 0 ? [{ id: BigInt(layer.rowCount) }] : []);
    const replayed = replay(file, { from: "Result", caches: [entry], planOnly: true });
    if (entry.state === "complete") expect((await replayed).plan?.caches[0].rowCount).toBe(ROWS);
    else await expect(replayed).rejects.toThrow("is incomplete");
  }
}, 600_000);

test("a full disk fails the recording clearly, and older caches are unharmed", async () => {
  const cache = folderWith();
  const [small, large] = [3, 1e9].map((count) =>
    JSON.stringify(savePipeline({ transforms: counting(count) })),
  );
  // A real, small disk where this user may mount one; otherwise a limit on the size of files.
  const mount = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=700k tmpfs "$0" && exec "$@"', cache];
  const canMount = spawnSync(mount[0], [...mount.slice(1), "true"]).status === 0;
  const [message, states, rows] = await script(
    `await (await record(${small}, "Source")).close();
     const message = await record(${large}, "Source").catch((error) => error.message);
     const listed = await caches();
     return [message, listed.map((entry) => entry.state), await (await listed[0].view()).layers[0].rows()];`,
    { cache, wrapper: canMount ? mount : ["sh", "-c", 'ulimit -f 200 && exec "$@"', "sh"] },
  );
  expect(message).toMatch(/test\.hpl: The disk that holds .* is full\.$/);
  expect([states, rows]).toEqual([["complete"], [{ id: 1 }, { id: 2 }, { id: 3 }]]);
});

test("two processes that record, evict and delete never see wrong rows", async () => {
  const file = JSON.stringify(savePipeline({ transforms: { ...counting(2000), Result: DUMMY } }));
  const racer = `
    const seen = { replays: 0, deleted: 0, errors: [] };
    const whole = async (result) => {
      const rows = await result.layers[0].rows();
      if (rows.length !== 2000 || rows.some((row, index) => row.id !== BigInt(index + 1))) throw new Error("wrong rows");
    };
    const tolerating = (pattern) => (error) => pattern.test(error.message) || seen.errors.push(error.message);
    for (let round = 0; round < 8; round++) {
      const recorded = await record(${file}, "Source");
      for (const entry of await caches()) {
        if (round % 3 === 2 || entry.id === recorded.layers[0].id) {
          await entry.delete().then(() => seen.deleted++, tolerating(/is open|There is no cache/));
        }
      }
      await whole(recorded);
      await replay(${file}, { from: "Result" }).then(async (replayed) => {
        await whole(replayed);
        await replayed.close();
        seen.replays++;
      }).catch((error) => seen.errors.push(error.message));
      await recorded.close();
    }
    return { ...seen, left: (await caches()).map((entry) => entry.state) };`;
  // Room for the four caches that can be open at once, and few more.
  const settings = { cache: folderWith(), env: { HOP_INSPECTOR_CACHE_BYTES: "50000" } };
  const racers = await Promise.all([script(racer, settings), script(racer, settings)]);
  expect(racers).toMatchObject([
    { replays: 8, errors: [] },
    { replays: 8, errors: [] },
  ]);
  const [deleted, left] = [racers[0].deleted + racers[1].deleted, racers[1].left];
  expect([deleted > 0, deleted + left.length < 32, left.includes("damaged")]).toEqual([true, true, false]);
}, 600_000);
