import { member } from "./json-file";
import type { LoadedPipeline } from "./load";

/** A partitioned transform runs in a copy per partition of its schema. The text may hold variables. */
export function partitionCount({ graph, metadata }: LoadedPipeline, name: string): string | undefined {
  const { partitioned, settings } = graph.get(name);
  const schemaName = partitioned && settings.text("partitioning/schema_name");
  if (
    !schemaName ||
    !metadata.list().some((found) => found.kind === "partition" && found.name === schemaName)
  )
    return undefined;
  const schema = metadata.fork().get("partition", schemaName);
  const ids = member(schema, "partitionIDs");
  return String(
    member(schema, "dynamicallyDefined")
      ? member(schema, "numberOfPartitions")
      : Array.isArray(ids)
        ? ids.length
        : 0,
  );
}
