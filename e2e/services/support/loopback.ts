import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await new Promise((closed) => probe.close(closed));
  return port;
}

/** Of the servers that tests start. No output may show it. */
export const PASSWORD = "canary-7f3k";
