import { randomUUID } from "node:crypto";
import {
  ALL_TRANSFORMS,
  type Execution,
  type ExecutionState,
  newExecution,
  newSetMeta,
  newState,
} from "../../../src/executions/documents";
import type { DataSet, ExecutionData } from "../../../src/executions/execution-data";
import type { Location } from "../../../src/executions/location";
import { locationFrom } from "../../../src/executions/open-location";
import type { LocationContext } from "../../../src/executions/settings";
import { Metadata } from "../../../src/pipeline/metadata";
import { Variables } from "../../../src/pipeline/variables";
import { folderWith } from "../../support/pipelines";

export const HOUR = 3_600_000;
export const NOON = Date.UTC(2026, 0, 15, 12);

/** A location as a project's metadata describes it. */
export interface Place {
  kind: string;
  settings: Record<string, unknown>;
  /** The metadata that it names. */
  files?: Record<string, string>;
  variables?: Record<string, string>;
}

export interface Surroundings extends Partial<Omit<LocationContext, "variables">> {
  variables?: Record<string, string>;
}

export function contextOf(
  files: Record<string, string> = {},
  { variables = {}, ...others }: Surroundings = {},
) {
  const workingFolder = folderWith(files);
  return {
    metadata: new Metadata([`${workingFolder}/metadata`]),
    variables: new Variables(new Map(Object.entries(variables))),
    environment: { timeZone: "Europe/Zurich", locale: "en-US", emptyStringDiffersFromNull: false },
    workingFolder,
    ...others,
  };
}

export function metadataFor({ kind, settings }: Place, name = "history") {
  return { name, executionInfoLocation: { [kind]: { pluginId: kind, ...settings } } };
}

const opened: Location[] = [];
afterEach(() => Promise.allSettled(opened.splice(0).map((location) => location.close())));

export function closedAfterTest(location: Location) {
  opened.push(location);
  return location;
}

export function open(place: Place, surroundings: Surroundings = {}) {
  const variables = { ...place.variables, ...surroundings.variables };
  return closedAfterTest(
    locationFrom(metadataFor(place), contextOf(place.files, { ...surroundings, variables })),
  );
}

export function folderPlace(kind: string, rootFolder = `${folderWith()}/executions`, settings = {}): Place {
  return { kind, settings: { rootFolder, createParentFolder: true, ...settings } };
}

export function execution(name: string, given: Partial<Execution> = {}) {
  const start = given.executionStartDate ?? NOON;
  return newExecution({
    ...{ id: randomUUID(), name, executionType: "Pipeline", metadataJson: "{}" },
    ...{ registrationDate: start, executionStartDate: start, ...given },
  });
}

export function ended(of: Execution, given: Partial<ExecutionState> = {}) {
  const end = (of.executionStartDate ?? NOON) + 1500;
  return newState(of, { statusDescription: "Finished", executionEndDate: end, updateTime: end, ...given });
}

/** Registers a run, and ends it. */
export async function record(
  location: Location,
  name: string,
  given: Partial<Execution> = {},
  state: Partial<ExecutionState> = {},
) {
  const run = execution(name, given);
  await location.register(run);
  await location.updateState(ended(run, state));
  return run;
}

export function sample(setKey: string, fields: DataSet["fields"], rows: DataSet["rows"]): DataSet {
  return {
    meta: newSetMeta({ setKey, name: "Source", copyNr: "0", description: "First rows" }),
    fields,
    rows,
  };
}

export function dataOf({ id }: Execution, ...sets: DataSet[]): ExecutionData {
  return {
    executionType: "Transform",
    parentId: id,
    ownerId: ALL_TRANSFORMS,
    finished: true,
    collectionDate: NOON,
    dataSetMeta: null,
    sets,
  };
}

export function variablesOf(
  workflow: Execution,
  action: Execution,
  variables: Record<string, string>,
): ExecutionData {
  const fields = ["variable", "value"].map((name) => ({ name, type: "String" as const }));
  const data = dataOf(workflow, sample("variables_after", fields, Object.entries(variables)));
  return {
    ...data,
    executionType: "Action",
    ownerId: action.id,
    dataSetMeta: newSetMeta({ setKey: action.id, name: action.name }),
  };
}

export async function names(location: Location, request: Parameters<Location["list"]>[0] = {}) {
  return (await location.list(request)).items.map(({ name }) => name);
}
