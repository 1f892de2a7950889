import { Signal } from "@lumino/signaling";
import type { LayerRequest } from "../../../kernel-lib/src/protocol/requests";
import type { RequestChannel } from "../../src/kernel/kernel-link";
import { LiveConnection } from "../../src/kernel/live-connection";
import { layerOf, numberedRows, settled } from "../support";

class Channel {
  isReady = true;
  hasRows = true;
  changed: RequestChannel["changed"] = new Signal(this);
  closing: RequestChannel["closing"] = new Signal(this);
  asked: LayerRequest[] = [];

  async request(request: LayerRequest) {
    this.asked.push(request);
    if (request.method === "open") return this.hasRows;
    if (!this.hasRows) throw new Error("No such layer.");
    return null;
  }
}

async function connected(settings: Partial<Channel> = {}) {
  const channel = Object.assign(new Channel(), settings);
  const layer = layerOf(["id:Integer"], numberedRows(3), 10);
  layer.own(new LiveConnection(layer, channel));
  await settled();
  return { channel, layer };
}

test("nothing is asked of a kernel that is not ready, and the layer goes live once it is", async () => {
  const { channel, layer } = await connected({ isReady: false });
  layer.select([1], "table");
  expect(channel.asked).toEqual([]);
  channel.isReady = true;
  channel.changed.emit();
  await settled();
  expect(layer.isLive).toBe(true);
  expect(channel.asked.at(-1)).toMatchObject({ method: "setState", params: { selection: [1] } });
});

test("a restarted kernel without the rows leaves the snapshot", async () => {
  const { channel, layer } = await connected();
  expect(layer.availableRows).toBe(10);
  channel.hasRows = false;
  channel.changed.emit();
  await settled();
  expect(layer.availableRows).toBe(3);
});

test("rows that the kernel drops later also leave the snapshot", async () => {
  const { channel, layer } = await connected();
  channel.hasRows = false;
  await expect(layer.source.rows({ rows: [5] })).rejects.toThrow("No such layer.");
  await settled();
  expect(layer.isLive).toBe(false);
});

test("the kernel hears of changes to view and selection, until the layer is disposed", async () => {
  const { channel, layer } = await connected();
  layer.updateView({ search: "1" });
  layer.select([1], "map");
  layer.dispose();
  channel.changed.emit();
  expect(channel.asked.map(({ method }) => method)).toEqual([
    "open",
    "watchLayer",
    "setState",
    "setState",
    "close",
  ]);
  expect(channel.asked[3].params).toEqual({ view: { sort: [], filters: [], search: "1" }, selection: [1] });
});

test("an open that is granted after disposal is closed", async () => {
  const channel = new Channel();
  const layer = layerOf(["id:Integer"], []);
  layer.own(new LiveConnection(layer, channel));
  layer.dispose();
  expect(channel.asked.map(({ method }) => method)).toEqual(["open", "close"]);
  await settled();
  expect(channel.asked.map(({ method }) => method)).toEqual(["open", "close", "close"]);
});
