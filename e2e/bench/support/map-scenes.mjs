// What both benchmarks of the map in a browser need.
import { EventEmitter, once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { commandLine } from "./kernel.mjs";
import { parcelsIn } from "./parcels.mjs";

/** Records the parcels unless that was done before, and removes their map's index. Gives code that shows them. */
export async function unmappedParcels(cacheFolder, data, rowCount) {
  const caches = join(cacheFolder, "caches");
  const find = () =>
    (existsSync(caches) ? readdirSync(caches) : []).find((id) => {
      const manifest = JSON.parse(readFileSync(join(caches, id, "manifest.json"), "utf8"));
      return manifest.rowCount === rowCount && manifest.ending === "completed";
    });
  if (!find()) await commandLine(cacheFolder, "record", (await parcelsIn(data, rowCount)).pipeline, "Source");
  rmSync(join(caches, find(), "map-5.index"), { force: true });
  return `await (await caches()).get("${find()}").view()`;
}

/** Listens to what kernels send to a page. Make it before the kernel starts. */
export class SceneLog extends EventEmitter {
  bytes = 0;
  /** Each has its `bytes`, when it came, and whether it has all rows. */
  scenes = [];
  /** The message with the latest summary of a geometry field. */
  summary = "";

  constructor(page) {
    super();
    page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => this.#receive(payload)));
  }

  /** Runs a cell, and waits until the page has painted the scene of all rows. */
  async untilDrawn(page, runCell) {
    this.scenes = [];
    await Promise.all([once(this, "final"), runCell()]);
    await page.waitForFunction(() => globalThis.document.querySelector('.hop-Map[aria-busy="false"]'));
    await page.evaluate(async () => {
      for (let frame = 0; frame < 2; frame++) await new Promise(globalThis.requestAnimationFrame);
    });
  }

  #receive(payload) {
    this.bytes += payload.length;
    if (payload.includes('"georeferenced"')) this.summary = String(payload);
    if (!payload.includes('"shapes"')) return;
    const isFinal = !payload.includes('"progress"');
    this.scenes.push({ bytes: payload.length, at: performance.now(), isFinal });
    if (isFinal) this.emit("final");
  }
}
