/** Documents as the properties of Hop's nodes, and back. */
import { instantOf, wallTimeOf } from "../../values/dates/time-zone";
import { isJson } from "../../values/json-reader";
import {
  type ComponentMetrics,
  type Execution,
  type ExecutionRecord,
  executionShape,
  type ExecutionState,
  readDocument,
  stateShape,
} from "../documents";
import { type GraphValue, type Properties, WallTime } from "./cypher-client";

const DATES = ["registrationDate", "executionStartDate", "updateTime", "executionEndDate"];

/** The properties that a list needs. */
export const OUTLINE_KEYS = [
  "id",
  "parentId",
  "name",
  "copyNr",
  "executionType",
  "statusDescription",
  "failed",
  ...DATES.flatMap((key) => [key, `${key}Millis`]),
];

/** Hop's date has no zone, so ours has the instant beside it. */
export function dateProperties(key: string, instant: number | null, timeZone: string): Properties {
  if (instant === null) return { [key]: null, [`${key}Millis`]: null };
  return {
    [key]: new WallTime(wallTimeOf(instant, timeZone)),
    [`${key}Millis`]: BigInt(Math.round(instant)),
  };
}

export function wallTimeIn(value: GraphValue | undefined): number | null {
  const millis =
    value instanceof WallTime ? value.millis : typeof value === "string" ? Date.parse(`${value}Z`) : NaN;
  return Number.isNaN(millis) ? null : millis;
}

export function dateIn(node: Properties, key: string, timeZone: string): number | null {
  const [exact, wallTime] = [node[`${key}Millis`] ?? null, wallTimeIn(node[key])];
  return exact !== null ? Number(exact) : wallTime && instantOf(wallTime, timeZone);
}

export function executionProperties(execution: Execution, timeZone: string): Properties {
  const { name, copyNr, filename, parentId, executionType, executorXml, metadataJson, logLevel } = execution;
  return {
    name,
    copyNr,
    filename,
    parentId,
    executionType,
    executorXml,
    metadataJson,
    runConfigName: execution.runConfigurationName,
    logLevel: logLevel && logLevel[0] + logLevel.slice(1).toLowerCase(),
    environmentDetails: JSON.stringify(execution.environmentDetails),
    ...dateProperties("registrationDate", execution.registrationDate, timeZone),
    ...dateProperties("executionStartDate", execution.executionStartDate, timeZone),
  };
}

export function stateProperties(state: ExecutionState, timeZone: string, hasLists: boolean): Properties {
  const { statusDescription, loggingText, executionType, failed, containerId, childIds } = state;
  return {
    statusDescription,
    loggingText,
    executionType,
    failed,
    containerId,
    childIds: hasLists ? childIds : JSON.stringify(childIds),
    details: JSON.stringify(state.details),
    ...dateProperties("updateTime", state.updateTime, timeZone),
    ...dateProperties("executionEndDate", state.executionEndDate, timeZone),
  };
}

export function metricProperties({ metrics }: ExecutionState): Properties[] {
  return metrics.flatMap(({ componentName: name, componentCopy: copyNr, metrics: values }, position) =>
    Object.entries(values).map(([metricKey, value]) => ({
      name,
      copyNr,
      metricKey,
      metricValue: BigInt(Math.round(value)),
      position: BigInt(position),
    })),
  );
}

export function recordOf(
  node: Properties,
  metrics: readonly Properties[],
  timeZone: string,
): ExecutionRecord {
  const content = {
    ...node,
    ...Object.fromEntries(DATES.map((key) => [key, dateIn(node, key, timeZone)])),
    ...Object.fromEntries(
      ["environmentDetails", "details", "childIds"].map((key) => [key, parsed(node[key])]),
    ),
    runConfigurationName: node.runConfigName,
    logLevel: node.logLevel && String(node.logLevel).toUpperCase(),
    metrics: metricsOf(metrics),
  };
  const what = `The node ${String(node.id)}`;
  return {
    execution: readDocument(executionShape, content, what),
    state: (node.failed ?? null) === null ? null : readDocument(stateShape, content, what),
  };
}

/** Hop adds nodes at each update. Counters only grow, so the highest is the last. */
function metricsOf(nodes: readonly Properties[]): ComponentMetrics[] {
  const components = new Map<string, ComponentMetrics & { metrics: Record<string, number> }>();
  for (const node of nodes.toSorted((a, b) => Number(a.position ?? 0) - Number(b.position ?? 0))) {
    const [componentName, componentCopy, key] = [node.name, node.copyNr, node.metricKey].map(String);
    const id = `${componentName}.${componentCopy}`;
    const component = components.get(id) ?? {
      componentName,
      componentCopy,
      metrics: {} as Record<string, number>,
    };
    const before = /speed|buffer/i.test(key) ? undefined : component.metrics[key];
    component.metrics[key] = Math.max(Number(node.metricValue ?? 0), before ?? -Infinity);
    components.set(id, component);
  }
  return [...components.values()];
}

/** What is no JSON stays, for the document's shape to refuse. */
function parsed(value: GraphValue | undefined): unknown {
  return typeof value === "string" && isJson(value) ? JSON.parse(value) : value;
}
