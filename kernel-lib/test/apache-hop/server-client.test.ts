import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { HopServer } from "../../src/apache-hop/server/server-client";

const REPLY =
  '<?xml version="1.0" encoding="UTF-8"?><webresult><result>ERROR</result><message>Zürich</message></webresult>';

test.each([
  ["text/xml;charset=iso-8859-1", "latin1"],
  ["text/xml;charset=utf-8", "utf8"],
  ["text/xml", "utf8"],
] as const)("a reply in %s keeps its accents", async (type, encoding) => {
  const server = createServer((_, response) =>
    response.writeHead(200, { "content-type": type, connection: "close" }).end(Buffer.from(REPLY, encoding)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = new HopServer({ label: "Hop", url, user: "user", password: "password" });
  const call = client.call("prepareExec", {}, new AbortController().signal).finally(() => server.close());
  await expect(call).rejects.toThrow("Zürich");
});
