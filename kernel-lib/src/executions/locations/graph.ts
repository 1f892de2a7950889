import { chunksOf } from "../../collections";
import type { Backend } from "../backend";
import {
  dataShape,
  type Execution,
  type ExecutionRecord,
  type ExecutionState,
  readDocument,
  type StoredData,
} from "../documents";
import { decodeData, encodeData } from "../execution-data";
import { AgeClient } from "../graph/age";
import { BoltClient } from "../graph/bolt";
import { type CypherClient, type Properties, WallTime } from "../graph/cypher-client";
import { FalkorClient } from "../graph/falkordb";
import { graphProduct } from "../graph/graph-connection";
import { dateIn, OUTLINE_KEYS, recordOf, wallTimeIn } from "../graph/nodes";
import { fieldsOf, rowOf } from "../graph/row-nodes";
import { adding, mapOf, registering, removing, updating } from "../graph/statements";
import {
  type Outline,
  outlineOf,
  type Stretch,
  stretchOf,
  type StretchRequest,
  wallTimeBounds,
} from "../listing";
import type { Settings } from "../settings";

const IDS_PER_STATEMENT = 100;

/** Hop's graph database location. */
export class GraphBackend implements Backend {
  private readonly client: CypherClient;
  private readonly hasLists: boolean;
  private readonly timeZone: string;

  constructor(private readonly settings: Settings) {
    const product = graphProduct(settings);
    this.client =
      product === "AGE"
        ? new AgeClient(settings)
        : product === "FalkorDB"
          ? new FalkorClient(settings)
          : new BoltClient(product, settings);
    this.hasLists = product !== "Neptune";
    this.timeZone = settings.timeZone;
  }

  ddl(): string {
    return this.client.ddl();
  }

  register(execution: Execution): Promise<void> {
    return this.client.write(registering(execution, this.timeZone));
  }

  updateState(state: ExecutionState): Promise<void> {
    return this.client.write(updating(state, this.timeZone, this.hasLists));
  }

  addData(data: StoredData): Promise<void> {
    return this.client.write(
      adding(data, decodeData(data, this.settings.context.environment).sets, this.timeZone),
    );
  }

  async get(id: string): Promise<ExecutionRecord | undefined> {
    const [node] = await this.nodes("Execution", "id", id);
    return node && recordOf(node, await this.nodes("ExecutionMetric", "id", id), this.timeZone);
  }

  async childrenOf(ids: readonly string[]): Promise<Outline[]> {
    const children: Properties[][] = [];
    for (const chunk of chunksOf(ids, IDS_PER_STATEMENT))
      children.push(await this.outlineNodes(["n.parentId IN $ids"], { ids: chunk }));
    return children.flat().map((node) => this.outline(node));
  }

  async data(parentId: string): Promise<StoredData[]> {
    const nodesOf = (label: string): Promise<Properties[]> => this.nodes(label, "parentId", parentId);
    const [owners, metas] = [await nodesOf("ExecutionData"), await nodesOf("ExecutionDataSetMeta")];
    const isFromHop = owners.some((owner) => !owner.rowsBinaryGzipBase64Encoded);
    const [sets, rows] = isFromHop
      ? [await nodesOf("ExecutionDataSet"), await nodesOf("ExecutionDataSetRow")]
      : [[], []];
    rows.sort((a, b) => Number(a.rowNr) - Number(b.rowNr));
    return owners.map((owner) => {
      const own = (nodes: Properties[]): Properties[] =>
        nodes.filter(({ ownerId }) => ownerId === owner.ownerId);
      const content = {
        ...owner,
        collectionDate: dateIn(owner, "collectionDate", this.timeZone),
        dataSetMeta: own(metas).find(({ setKey }) => setKey === owner.ownerId),
        setMetaData: Object.fromEntries(own(metas).map((meta) => [meta.setKey, meta])),
      };
      const stored = readDocument(dataShape, content, `The data of ${parentId}`);
      if (stored.rowsBinaryGzipBase64Encoded) return stored;
      const decoded = own(sets).map(({ setKey, rowMetaJson }) => {
        const fields = fieldsOf(rowMetaJson);
        const nodes = own(rows).filter((row) => row.setKey === setKey);
        const meta = { ...stored.setMetaData[String(setKey)], setKey: String(setKey) };
        return { meta, fields, rows: nodes.map((node) => rowOf(node, fields, this.timeZone)) };
      });
      return encodeData({ ...stored, sets: decoded }, this.timeZone);
    });
  }

  async newest({ filter, from, count }: StretchRequest): Promise<Stretch> {
    const { exactName = null, type, status, topLevel } = filter;
    const { low = 0, high } = wallTimeBounds(filter, from);
    // Databases differ in how they fold other letters.
    const word =
      filter.name
        ?.toLowerCase()
        .match(/[a-z\d _.-]+/g)
        ?.sort((a, b) => b.length - a.length)[0] ?? null;
    const conditions = [
      "n.executionType IN $types",
      word && "toLower(n.name) CONTAINS $word",
      exactName && "n.name = $exactName",
      status === "failed" && "n.failed = true",
      (status === "running" || status === "abandoned") && "n.executionEndDate IS NULL",
      topLevel && "n.parentId IS NULL",
    ].flatMap((condition) => condition || []);
    const parameters = {
      types: type ? [type] : ["Pipeline", "Workflow"],
      word,
      exactName,
      low: new WallTime(low),
      high: new WallTime(high ?? 0),
    };
    const dated = [
      "n.executionStartDate >= $low",
      ...(high === undefined ? [] : ["n.executionStartDate <= $high"]),
    ];
    const placed = (nodes: Properties[]): Stretch["items"] =>
      nodes
        .map((node) => ({ position: wallTimeIn(node.executionStartDate) ?? 0, outline: this.outline(node) }))
        .sort((a, b) => b.position - a.position);
    const items = placed(
      await this.outlineNodes(
        [...conditions, ...dated],
        parameters,
        `ORDER BY n.executionStartDate DESC LIMIT ${count}`,
      ),
    );
    const stretch = stretchOf(items, count);
    if (stretch.rest !== undefined) return stretch;
    const undated = await this.outlineNodes([...conditions, "n.executionStartDate IS NULL"], parameters);
    return { items: [...items, ...placed(undated)] };
  }

  async remove(executions: readonly Outline[]): Promise<void> {
    for (const chunk of chunksOf(executions, IDS_PER_STATEMENT))
      await this.client.write(removing(chunk.map(({ id }) => id)));
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private outline(node: Properties): Outline {
    return outlineOf(recordOf(node, [], this.timeZone));
  }

  /** As one list, because FalkorDB may be set to cut off long results without a word. */
  private nodes(label: string, key: string, value: string): Promise<Properties[]> {
    return this.client.read([
      `MATCH (n:${label} {${key}: $value}) RETURN collect(properties(n)) AS result`,
      { value },
    ]);
  }

  private outlineNodes(conditions: string[], parameters: Properties, order = ""): Promise<Properties[]> {
    return this.client.read([
      `MATCH (n:Execution) WHERE ${conditions.join(" AND ")} WITH n ${order}
       RETURN collect({${mapOf(OUTLINE_KEYS, "n")}}) AS result`,
      parameters,
    ]);
  }
}
