import type * as Neo4j from "neo4j-driver";
import { messageOf, InspectorError } from "../../errors";
import { withTimeout } from "../pacing";
import type { Settings } from "../settings";
import {
  type CypherClient,
  type GraphValue,
  INDEXED_KEYS,
  mapMembers,
  plainValue,
  type Properties,
  type Statement,
  WallTime,
} from "./cypher-client";
import { type ServerAddress, serverAddress } from "./server-address";

/** Neo4j, Memgraph and Neptune. */
export class BoltClient implements CypherClient {
  private readonly address: ServerAddress;
  private driver?: Neo4j.Driver;

  constructor(
    private readonly product: "Neo4j" | "Memgraph" | "Neptune",
    private readonly settings: Settings,
  ) {
    this.address = serverAddress(settings);
  }

  async read(statement: Statement): Promise<Properties[]> {
    return (await this.transaction("READ", [statement])) as Properties[];
  }

  async write(statements: readonly Statement[]): Promise<void> {
    await this.transaction("WRITE", statements);
  }

  ddl(): string {
    if (this.product === "Neptune") return "// Neptune keeps its own indexes.\n";
    return INDEXED_KEYS.map(([label, key]) =>
      this.product === "Memgraph"
        ? `CREATE INDEX ON :${label}(${key});\n`
        : `CREATE INDEX idx_${label}_${key} IF NOT EXISTS FOR (n:${label}) ON (n.${key});\n`,
    ).join("");
  }

  async close(): Promise<void> {
    const { driver } = this;
    this.driver = undefined;
    await withTimeout(this.settings.timeoutMillis, async () => driver?.close()).catch(() => undefined);
  }

  private async transaction(
    defaultAccessMode: "READ" | "WRITE",
    statements: readonly Statement[],
  ): Promise<unknown> {
    const { default: neo4j } = await import("neo4j-driver");
    const driver = (this.driver ??= this.connect(neo4j));
    // The bookmarks let a read see the writes before it, also in a cluster.
    const bookmarkManager = this.product === "Neo4j" ? driver.executeQueryBookmarkManager : undefined;
    const session = driver.session({
      defaultAccessMode,
      bookmarkManager,
      database: this.address.database || undefined,
    });
    const inTime = <T>(work: () => PromiseLike<T>): Promise<T> =>
      withTimeout(this.settings.timeoutMillis, async () => work());
    try {
      const transaction = await inTime(() => session.beginTransaction());
      let result: unknown;
      for (const [cypher, parameters] of statements) {
        const { records } = await inTime(() =>
          transaction.run(cypher, this.toBolt(parameters, neo4j) as object),
        );
        result = records[0]?.get(0);
      }
      await inTime(() => transaction.commit());
      await session.close();
      return fromBolt(result ?? [], neo4j);
    } catch (error) {
      void this.close();
      // The driver's own sentence is general advice.
      throw new InspectorError(messageOf(error).replace(/^Failed to connect to server\..*Caused by: /s, ""));
    }
  }

  private connect(neo4j: typeof Neo4j.default): Neo4j.Driver {
    const { url, username, password, isEncrypted, trustsAll } = this.address;
    const trust = trustsAll ? "TRUST_ALL_CERTIFICATES" : "TRUST_SYSTEM_CA_SIGNED_CERTIFICATES";
    return neo4j.driver(url.href, username ? neo4j.auth.basic(username, password) : undefined, {
      useBigInt: true,
      telemetryDisabled: true,
      connectionTimeout: this.settings.timeoutMillis,
      // A scheme such as neo4j+s says it all.
      ...(isEncrypted && !url.protocol.includes("+") && { encrypted: true, trust }),
    });
  }

  private toBolt(value: GraphValue, neo4j: typeof Neo4j.default): unknown {
    if (typeof value !== "object" || value === null) return value;
    const isScalar = value instanceof WallTime || ArrayBuffer.isView(value);
    if (!isScalar) return mapMembers(value, (member) => this.toBolt(member, neo4j));
    // Only Neo4j has bytes, and Neptune has no date without a zone.
    if (!(value instanceof WallTime))
      return this.product === "Neo4j" ? Int8Array.from(value) : plainValue(value);
    if (this.product === "Neptune") return plainValue(value);
    const date = new Date(value.millis);
    return new neo4j.types.LocalDateTime(
      date.getUTCFullYear(),
      date.getUTCMonth() + 1,
      date.getUTCDate(),
      date.getUTCHours(),
      date.getUTCMinutes(),
      date.getUTCSeconds(),
      date.getUTCMilliseconds() * 1e6,
    );
  }
}

function fromBolt(value: unknown, neo4j: typeof Neo4j.default): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (ArrayBuffer.isView(value)) return Uint8Array.from(value as Int8Array);
  if (neo4j.isLocalDateTime(value)) return new WallTime(Date.parse(`${String(value)}Z`));
  return mapMembers(value as Properties, (member) => fromBolt(member, neo4j));
}
