import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { locationContract } from "../../../kernel-lib/test/executions/support/contract";
import {
  ended,
  execution,
  names,
  NOON,
  open,
  type Place,
  record,
} from "../../../kernel-lib/test/executions/support/locations";
import { uniqueName } from "../../../kernel-lib/test/executions/support/tables";
import { folderWith } from "../../../kernel-lib/test/support/pipelines";
import { isRoot } from "../support/debian-packages";
import { freePort, PASSWORD } from "../support/loopback";
import { bothWaysWithHop } from "./support/hop-peer";
import {
  basic,
  describeUnless,
  during,
  fetchJson,
  homeOf,
  javaHome,
  SMALL_JVM,
  startServer,
  unlessAskedFor,
  whyNo,
} from "./support/servers";

type Request = (method: string, path: string, body?: object | string) => ReturnType<typeof fetchJson>;

const NOBODY = 65534;

/** Neither server runs as root, and both write into their homes. */
async function startSearchServer(name: string, installed: string, port: number, settings: object) {
  const home = folderWith({ "tmp/empty": "" });
  cpSync(installed, home, { recursive: true });
  const all = {
    ...{
      "network.host": "127.0.0.1",
      "http.port": port,
      "transport.port": await freePort(),
      "node.name": "test",
    },
    ...{
      "discovery.type": "single-node",
      "cluster.routing.allocation.disk.threshold_enabled": false,
      ...settings,
    },
  };
  writeFileSync(
    `${home}/config/${name}.yml`,
    Object.entries(all)
      .map(([key, value]) => `${key}: ${value}\n`)
      .join(""),
  );
  const prefix = name === "opensearch" ? "OPENSEARCH" : "ES";
  const options = [...SMALL_JVM, "-Xms512m", "-XX:-AlwaysPreTouch"].join(" ");
  const env = {
    PATH: process.env.PATH,
    [`${prefix}_JAVA_HOME`]: javaHome,
    [`${prefix}_JAVA_OPTS`]: options,
    [`${prefix}_TMPDIR`]: `${home}/tmp`,
  };
  if (isRoot) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, home]);
  const health = `http://127.0.0.1:${port}/_cluster/health?wait_for_status=green`;
  return startServer(
    [`${home}/bin/${name}`],
    { cwd: home, env, ...(isRoot && { uid: NOBODY, gid: NOBODY }) },
    () => fetchJson(health),
  );
}

function entryOf(name: string, start: number, statusDescription = "Finished") {
  const run = execution(name, { executionStartDate: start });
  return {
    id: run.id,
    name,
    creationDate: start,
    execution: run,
    executionState: ended(run, { statusDescription }),
  };
}

function searchCases(placeOf: () => Place, request: Request, hopLists: boolean) {
  async function withIndex() {
    const place = placeOf();
    await open(place).createIndex();
    return place;
  }
  const add = (place: Place, documents: object[]) =>
    request(
      "POST",
      `/${place.settings.indexName}/_bulk?refresh=true`,
      documents.map((document) => `{"index":{}}\n${JSON.stringify(document)}\n`).join(""),
    );
  const documentsIn = async (place: Place) =>
    (await request("GET", `/${place.settings.indexName}/_search`)).hits.hits.map(
      ({ _source }: { _source: object }) => _source,
    );

  locationContract(
    () => {
      const place = placeOf();
      return (surroundings) => open(place, { timeoutMillis: 120_000, ...surroundings });
    },
    { tagsProjects: true },
  );
  // What Hop writes is found only after the index's next refresh.
  bothWaysWithHop(withIndex, { hopLists, settle: () => request("POST", "/_refresh") });

  test("looking makes no index; it is created once, and an older one is extended", async () => {
    const [fresh, older] = [placeOf(), placeOf()];
    await expect(open(fresh).list()).rejects.toThrow(`There is no index ${fresh.settings.indexName}.`);
    expect([await open(fresh).createIndex(), await open(fresh).createIndex()]).toEqual([
      expect.stringContaining("was created"),
      expect.stringContaining("is complete"),
    ]);
    await add(older, [entryOf("old", NOON)]);
    expect(await open(older).createIndex()).toContain("projectId was added");
    await record(open(older, { variables: { HOP_PROJECT_ID: "geo" } }), "tagged", {
      executionStartDate: NOON + 1,
    });
    expect(await names(open(older), { projectId: "geo", type: "Pipeline", since: NOON })).toEqual([
      "tagged",
      "old",
    ]);
    expect(await names(open(older), { projectId: "other" })).toEqual(["old"]);
  });

  test("Hop's copies of a run count as one, and an update leaves one document, without projectId", async () => {
    const place = await withIndex();
    const entry = entryOf("a", NOON);
    const early = {
      ...entry,
      executionState: ended(entry.execution, {
        statusDescription: "Running",
        executionEndDate: null,
        updateTime: NOON,
      }),
    };
    await add(place, [early, entry, ...Array(600).fill(early)]);
    const location = open(place);
    expect((await location.list()).items).toMatchObject([{ id: entry.id, status: "finished" }]);
    expect(await names(location, { status: "abandoned" })).toEqual([]);
    await location.updateState(ended(entry.execution, { failed: true }));
    const documents = await documentsIn(place);
    expect(documents).toMatchObject([{ executionState: { failed: true } }]);
    expect(documents[0]).not.toHaveProperty("projectId");
  });

  test("a page of 30,000 runs fetches only its own documents, also past the first 10,000", async () => {
    const place = await withIndex();
    const entries = [...Array(30_000).keys()].map((count) => {
      const [id, date] = [`run${count}`, NOON - count];
      return {
        id,
        creationDate: date,
        execution: { id, name: id, executionType: "Pipeline", executionStartDate: date },
      };
    });
    await add(place, entries);
    const location = open(place);
    const proxy = await proxyTo(request);
    try {
      const page = await open({ ...place, settings: { ...place.settings, url: proxy.url } }).list();
      expect(page.items.map(({ id }) => id)).toEqual(entries.slice(0, 50).map(({ id }) => id));
      expect(new Set(proxy.answers.join().match(/run\d+/g)).size).toBe(52);
    } finally {
      proxy.close();
    }
    expect(await names(location, { limit: 2, cursor: `${NOON - 20_000} run20000` })).toEqual([
      "run20001",
      "run20002",
    ]);
  });
}

/** Passes requests on, and notes them. `sql` stands in for OpenSearch's SQL plugin. */
async function proxyTo(request: Request, sql?: (query: string) => object) {
  const [answers, authorizations]: string[][] = [[], []];
  const server = createServer(async (incoming, response) => {
    const body = (await text(incoming)) || undefined;
    authorizations.push(incoming.headers.authorization ?? "");
    const isSql = incoming.url === "/_plugins/_sql";
    const answer = isSql
      ? sql?.(JSON.parse(body!).query)
      : await request(incoming.method!, incoming.url!, body);
    answers.push(JSON.stringify(answer ?? {}));
    response
      .writeHead(answer ? 200 : 400, {
        "content-type": "application/json",
        "x-elastic-product": "Elasticsearch",
      })
      .end(answers.at(-1));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    answers,
    authorizations,
    close: () => server.close().closeAllConnections(),
  };
}

describeUnless(whyNo("opensearch", { needsJava: true }), "OpenSearch", () => {
  let url: string;
  const request: Request = (method, path, body) => fetchJson(url + path, method, body);
  const placeOf = () => ({
    kind: "opensearch-location",
    settings: { url, username: "hop", password: PASSWORD, indexName: uniqueName() },
  });
  during(async () => {
    const port = await freePort();
    url = `http://127.0.0.1:${port}`;
    return startSearchServer("opensearch", `${homeOf("opensearch")}/libexec/opensearch`, port, {});
  });

  // This build has no SQL plugin, without which Hop cannot list.
  searchCases(placeOf, request, false);

  test("sends the password, and takes the first page from the SQL plugin where there is one", async () => {
    const place = placeOf();
    const [a, b] = [
      await record(open(place), "a"),
      await record(open(place), "b", { executionStartDate: NOON + 1000 }),
    ];
    await record(open(place), "unknown to the plugin");
    const sql = jest.fn(() => ({
      datarows: [
        [b.id, "2026-01-15 12:00:01"],
        [a.id, NOON],
      ],
    }));
    const proxy = await proxyTo(request, sql);
    try {
      expect(await names(open({ ...place, settings: { ...place.settings, url: proxy.url } }))).toEqual([
        "b",
        "a",
      ]);
      expect(sql.mock.calls).toEqual([
        [`SELECT id, creationDate FROM \`${place.settings.indexName}\` ORDER BY creationDate DESC LIMIT 52`],
      ]);
      expect(new Set(proxy.authorizations)).toEqual(new Set([basic("hop")]));
    } finally {
      proxy.close();
    }
  });
});

describeUnless(
  unlessAskedFor("elasticsearch") ?? whyNo("elasticsearch", { needsJava: true }),
  "Elasticsearch",
  () => {
    let url: string;
    const request: Request = (method, path, body) => fetchJson(url + path, method, body);
    const placeOf = () => ({
      kind: "elastic-location",
      settings: { url, apiKey: PASSWORD, indexName: uniqueName() },
    });
    during(async () => {
      const port = await freePort();
      url = `http://127.0.0.1:${port}`;
      // This build cannot make API keys: their index needs a module that it lacks.
      const settings = { "xpack.security.enabled": false };
      return startSearchServer(
        "elasticsearch",
        `${homeOf("elasticsearch")}/elasticsearch-9.1.5`,
        port,
        settings,
      );
    });

    searchCases(placeOf, request, true);

    test("sends the API key", async () => {
      const place = placeOf();
      await record(open(place), "a");
      const proxy = await proxyTo(request);
      try {
        expect(await names(open({ ...place, settings: { ...place.settings, url: proxy.url } }))).toEqual([
          "a",
        ]);
        expect(new Set(proxy.authorizations)).toEqual(new Set([`ApiKey ${PASSWORD}`]));
      } finally {
        proxy.close();
      }
    });
  },
);
