import type { CypherClient } from "../../../../kernel-lib/src/executions/graph/cypher-client";
import { Masker } from "../../../../kernel-lib/src/executions/masking";
import { Settings } from "../../../../kernel-lib/src/executions/settings";
import {
  EVERY_TYPE,
  EVERY_VALUE,
  locationContract,
} from "../../../../kernel-lib/test/executions/support/contract";
import {
  contextOf,
  dataOf,
  execution,
  open,
  type Place,
  record,
  sample,
} from "../../../../kernel-lib/test/executions/support/locations";
import { valueText } from "../../../../kernel-lib/src/values/cell-text";
import { PASSWORD } from "../../support/loopback";

export function graphPlace(settings: object, port: number, connection: object = {}): Place {
  const content = {
    name: "graph",
    server: "127.0.0.1",
    boltPort: String(port),
    password: PASSWORD,
    ...connection,
  };
  return {
    kind: "neo4j-location",
    settings: { connection: "graph", ...settings },
    files: { "metadata/neo4j-connection/graph.json": JSON.stringify(content) },
  };
}

export function settingsOf(place: Place) {
  return new Settings(place.settings, contextOf(place.files, { timeoutMillis: 120_000 }), new Masker());
}

/** The contract, and what a graph must do beside it. */
export function graphCases(empty: () => Promise<Place>, clientOf: (settings: Settings) => CypherClient) {
  locationContract(async () => {
    const place = await empty();
    return (surroundings) => open(place, { timeoutMillis: 120_000, ...surroundings });
  });

  test("the nodes alone hold the rows, Hop's relationships join them, and deleting leaves none", async () => {
    const place = await empty();
    const [location, client] = [open(place), clientOf(settingsOf(place))];
    const run = await record(
      location,
      "a",
      {},
      { metrics: [{ componentName: "Source", componentCopy: "0", metrics: { Read: 1 } }] },
    );
    await location.register(execution("Source", { executionType: "Transform", parentId: run.id }));
    await location.addData(dataOf(run, sample("rows", EVERY_TYPE, [EVERY_VALUE])));
    try {
      await client.write([["MATCH (n:ExecutionData) SET n.rowsBinaryGzipBase64Encoded = null", {}]]);
      const texts = (row: typeof EVERY_VALUE) => row.map((value) => valueText(value, "UTC"));
      expect(texts((await location.data(run.id))[0].sets[0].rows[0] as typeof EVERY_VALUE)).toEqual(
        texts(EVERY_VALUE),
      );
      const types = await client.read(["MATCH ()-[r]->() RETURN collect(type(r)) AS result", {}]);
      expect(types.sort()).toEqual([
        "EXECUTES",
        "HAS_DATA",
        "HAS_DATASET",
        "HAS_METADATA",
        "HAS_METRIC",
        "HAS_ROW",
      ]);
      await location.delete(run.id);
      expect(await client.read(["MATCH (n) RETURN collect(labels(n)) AS result", {}])).toEqual([]);
    } finally {
      await client.close();
    }
  });
}
