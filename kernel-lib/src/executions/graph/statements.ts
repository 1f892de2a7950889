/** The Cypher that writes Hop's nodes, in the part of the language that all five databases share. */
import { chunksOf } from "../../collections";
import type { Execution, ExecutionState, SetMeta, StoredData } from "../documents";
import type { DataSet } from "../execution-data";
import type { Properties, Statement } from "./cypher-client";
import { dateProperties, executionProperties, metricProperties, stateProperties } from "./nodes";
import { rowMetaJson, rowProperties } from "./row-nodes";

const DATA_LABELS = ["ExecutionDataSetRow", "ExecutionDataSetMeta", "ExecutionDataSet", "ExecutionData"];
const OWNER = "parentId: $parentId, ownerId: $ownerId";
const NODES_PER_STATEMENT = 500;

/** `a: item.a, b: item.b`. The keys are our own words. */
export function mapOf(keys: readonly string[], owner: string): string {
  return keys.map((key) => `${key}: ${owner}.${key}`).join(", ");
}

/** AGE can lose what is set in the statement that merges. */
function merging(node: string, keys: Properties, values: Properties): Statement[] {
  const assignments = Object.keys(values).map((key) => `n.${key} = $${key}`);
  return [
    [`MERGE (n:${node})`, keys],
    [`MATCH (n:${node}) SET ${assignments.join(", ")}`, { ...keys, ...values }],
  ];
}

/** A node for each item, below the one that `owner` matches. `shared` are the properties that all have. */
function creating(
  owner: string,
  [relationship, label, shared]: string[],
  keys: Properties,
  items: readonly Properties[],
): Statement[] {
  return chunksOf(items, NODES_PER_STATEMENT).map((chunk) => [
    `MATCH (o:${owner}) UNWIND $items AS item
     CREATE (o)-[:${relationship}]->(:${label} {${shared}, ${mapOf(Object.keys(chunk[0]), "item")}})`,
    { ...keys, items: chunk },
  ]);
}

export function registering(execution: Execution, timeZone: string): Statement[] {
  const { id, parentId } = execution;
  const link = "MATCH (p:Execution {id: $parentId}) MATCH (n:Execution {id: $id}) MERGE (p)-[:EXECUTES]->(n)";
  return [
    ...merging("Execution {id: $id}", { id }, executionProperties(execution, timeZone)),
    ...(parentId ? [[link, { id, parentId }] as const] : []),
  ];
}

export function updating(state: ExecutionState, timeZone: string, hasLists: boolean): Statement[] {
  const [node, keys] = ["Execution {id: $id}", { id: state.id }];
  return [
    ["MATCH (n:ExecutionMetric {id: $id}) DETACH DELETE n", keys],
    ...merging(node, keys, stateProperties(state, timeZone, hasLists)),
    ...creating(node, ["HAS_METRIC", "ExecutionMetric", "id: $id"], keys, metricProperties(state)),
  ];
}

/** Nodes cannot hold every value exactly, so the encoded rows are stored too. */
export function adding(data: StoredData, sets: readonly DataSet[], timeZone: string): Statement[] {
  const { parentId, ownerId, executionType, finished, dataSetMeta, rowsBinaryGzipBase64Encoded } = data;
  const [node, keys] = [`ExecutionData {${OWNER}}`, { parentId, ownerId }];
  const values = {
    executionType,
    finished,
    rowsBinaryGzipBase64Encoded,
    ...dateProperties("collectionDate", data.collectionDate, timeZone),
  };
  const describing = (owner: string, meta: SetMeta): Statement[] =>
    creating(owner, ["HAS_METADATA", "ExecutionDataSetMeta", OWNER], { ...keys, setKey: meta.setKey }, [
      { ...meta },
    ]);
  const set = `ExecutionDataSet {${OWNER}, setKey: $setKey}`;
  return [
    ...DATA_LABELS.slice(0, -1).map((label): Statement => [
      `MATCH (n:${label} {${OWNER}}) DETACH DELETE n`,
      keys,
    ]),
    ...merging(node, keys, values),
    [`MATCH (p:Execution {id: $parentId}) MATCH (n:${node}) MERGE (p)-[:HAS_DATA]->(n)`, keys],
    ...(dataSetMeta ? describing(node, dataSetMeta) : []),
    ...creating(
      node,
      ["HAS_DATASET", "ExecutionDataSet", OWNER],
      keys,
      sets.map(({ meta, fields }) => ({ setKey: meta.setKey, rowMetaJson: rowMetaJson(fields) })),
    ),
    ...sets.flatMap(({ meta, fields, rows }) => [
      ...describing(set, meta),
      ...creating(
        set,
        ["HAS_ROW", "ExecutionDataSetRow", `${OWNER}, setKey: $setKey`],
        { ...keys, setKey: meta.setKey },
        rows.map((row, index) => ({ rowNr: BigInt(index + 1), ...rowProperties(row, fields, timeZone) })),
      ),
    ]),
  ];
}

export function removing(ids: readonly string[]): Statement[] {
  const targets = [
    ...DATA_LABELS.map((label) => [label, "parentId"]),
    ["ExecutionMetric", "id"],
    ["Execution", "id"],
  ];
  return targets.map(([label, key]) => [
    `MATCH (n:${label}) WHERE n.${key} IN $ids DETACH DELETE n`,
    { ids },
  ]);
}
