import { member } from "./json-file";
import type { LoadedPipeline } from "./load";

/** A partitioned transform runs in a copy per partition of its schema. The text may hold variables. */
export function partitionCount({ graph, metadata }: LoadedPipeline, name: string): string | undefined {
  const { partitioned, settings } = graph.get(name);
  const schemaName = partitioned && settings.text("partitioning/schema_name");
  if (!schemaName || !metadata.names("partition").includes(schemaName)) return undefined;
  const schema = metadata.fork().get("partition", schemaName);
  if (member(schema, "dynamicallyDefined")) return String(member(schema, "numberOfPartitions"));
  const ids = member(schema, "partitionIDs");
  return String(Array.isArray(ids) ? ids.length : 0);
}
