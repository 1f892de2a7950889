import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { connectionFiles } from "../support/databases";
import { execution, folderPlace, open, type Place } from "./support/locations";

process.env.AWS_EC2_METADATA_DISABLED = "true";

const password = "canary-7f3k";

function placesAt(port: number): Record<string, Place> {
  const [hostname, url] = ["127.0.0.1", `http://127.0.0.1:${port}`];
  const database = (pluginId: string) =>
    connectionFiles({ pluginId, hostname, port, databaseName: "a", username: "me", password });
  const graph = (graphDatabase: string): Place => ({
    kind: "neo4j-location",
    settings: { connection: "db", graphDatabase },
    files: {
      ...database("POSTGRESQL"),
      "metadata/neo4j-connection/db.json": JSON.stringify({
        server: hostname,
        boltPort: port,
        username: "me",
        password,
      }),
    },
  });
  return {
    PostgreSQL: {
      kind: "caching-database-location",
      settings: { connection: "db" },
      files: database("POSTGRESQL"),
    },
    MySQL: { kind: "caching-database-location", settings: { connection: "db" }, files: database("MYSQL") },
    Elastic: { kind: "elastic-location", settings: { url, apiKey: password, indexName: "runs" } },
    OpenSearch: {
      kind: "opensearch-location",
      settings: { url, username: "me", password, indexName: "runs" },
    },
    ...Object.fromEntries(["Neo4j", "FalkorDB", "AGE"].map((name) => [name, graph(name)])),
    S3: {
      ...folderPlace("local-folder", "s3://runs"),
      variables: { AWS_ENDPOINT_URL: url, AWS_ACCESS_KEY_ID: "me", AWS_SECRET_ACCESS_KEY: password },
    },
    Remote: {
      kind: "remote-location",
      settings: { server: "etl", location: "runs" },
      files: { "metadata/server/etl.json": JSON.stringify({ hostname, port, username: "me", password }) },
    },
  };
}

test.each(Object.keys(placesAt(1)))(
  "%s: a server that is silent, and then gone, is named as the cause",
  async (name) => {
    const sockets: Socket[] = [];
    const server = createServer((socket) => sockets.push(socket.on("error", () => undefined))).listen(
      0,
      "127.0.0.1",
    );
    await once(server, "listening");
    const place = placesAt((server.address() as AddressInfo).port)[name];
    try {
      const location = open(place, { timeoutMillis: 100 });
      await expect(location.register(execution("a"))).rejects.toThrow(
        /^Location "history": .*(no answer within 0.1 s|100 ms|timeout)/i,
      );
      await location.close().catch(() => undefined);
    } finally {
      for (const socket of sockets) socket.destroy();
      await new Promise((closed) => server.close(closed));
    }
    await expect(open(place).list()).rejects.toThrow(/^Location "history": (?!.*canary).*ECONNREFUSED/);
  },
);

test.each(["Elastic", "OpenSearch", "Remote"])(
  "%s: refused credentials are named, and not shown",
  async (name) => {
    const server = createHttpServer((_, response) =>
      response
        .writeHead(401, { "content-type": "application/json" })
        .end(JSON.stringify({ error: { reason: `not ${password}` } })),
    ).listen(0, "127.0.0.1");
    await once(server, "listening");
    try {
      const location = open(placesAt((server.address() as AddressInfo).port)[name]);
      await expect(location.list()).rejects.toThrow(
        /^(?!.*canary).*401, so it does not accept the credentials/,
      );
    } finally {
      server.close().closeAllConnections();
    }
  },
);
