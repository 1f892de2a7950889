import { pathToFileURL } from "node:url";
import { openEmbeddedLocation } from "../../src/executions/open-location";
import { folderWith } from "../support/pipelines";
import { locationContract } from "./support/contract";
import { closedAfterTest, contextOf, folderPlace, open } from "./support/locations";
import { tablePlace } from "./support/tables";

describe("embedded", () =>
  locationContract(
    () => {
      const root = folderWith();
      return (surroundings) => closedAfterTest(openEmbeddedLocation(root, contextOf({}, surroundings)));
    },
    { tagsProjects: true },
  ));

describe.each([
  ["File, on a path", "local-folder", () => `${folderWith()}/a b`],
  ["Caching File, on a file: URI", "caching-file-location", () => pathToFileURL(`${folderWith()}/a b`).href],
])("%s", (_, kind, root) =>
  locationContract(() => {
    const place = folderPlace(kind, root());
    return (surroundings) => open(place, surroundings);
  }),
);

describe("Caching Database on SQLite", () =>
  locationContract(
    async () => {
      const place = await tablePlace({ pluginId: "SQLITE", databaseName: `${folderWith()}/runs.db` });
      return (surroundings) => open(place, surroundings);
    },
    { tagsProjects: true },
  ));
