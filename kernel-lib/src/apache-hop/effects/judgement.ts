import { basename } from "node:path";
import { configureCopy, type ConfiguredCopy, copyContext } from "../../engine/configure";
import { loadedSettings } from "../../engine/release-settings";
import type { Topology } from "../../engine/topology";
import type { Nature, Resource, Variation } from "../../engine/transform";
import { InspectorError, unlessFaulty } from "../../errors";
import type { Dialect } from "../../formats/database/dialect";
import { whyQueryWrites } from "../../formats/database/writing-queries";
import { startedTransforms, type TransformDefinition } from "../../pipeline/definition";
import { member } from "../../pipeline/json-file";
import type { LoadedPipeline } from "../../pipeline/load";
import { escapeRegExp } from "../../values/text";
import { connectionNamed, readOnlyConnection } from "./connections";
import { type References, referencesOf } from "./references";

/** What we know of one transform that a real Hop is to run. */
export interface Judgement {
  readonly name: string;
  readonly nature: Nature;
  readonly references: References;
  /** Its copies as the built-in engine understands them, which tell exactly what they read and write. */
  readonly builtin?: readonly ConfiguredCopy[];
}

/** For showing a transform. Where a real Hop runs it, "unknown" needs `trust`, and `cannotBeHeld` needs `write`. */
export function judge(topology: Topology, name: string): Judgement {
  const { pipeline } = topology;
  const byType = topology.natureOf(name);
  const references = topology.isReplaced(name)
    ? { variables: pipeline.variables.fork(), metadata: [], paths: [], searches: [] }
    : referencesOf(topology, name);
  const nature =
    byType.kind === "writer" ? byType : (closerLook(topology, name, byType, references) ?? byType);
  // On a real Hop, code has no sandbox.
  const builtin =
    byType.kind === "unknown"
      ? undefined
      : unlessFaulty(() =>
          Array.from({ length: topology.copies(name) }, (_, copy) => configureCopy(topology, name, copy)),
        );
  return { name, nature, references, builtin };
}

/** What its child pipeline, its connections and its SQL add. */
function closerLook(
  topology: Topology,
  name: string,
  byType: Nature,
  { metadata }: References,
): Nature | undefined {
  const { pipeline } = topology;
  const transform = pipeline.graph.get(name);
  const inner = writerInChild(topology, name);
  if (inner) return { kind: "writer", cannotBeHeld: `the pipeline that it runs has the writer ${inner}` };
  if (byType.kind === "unknown") return undefined;
  for (const object of metadata) {
    const resolvers = Object.keys(member(object.content, "variable-resolver") ?? {});
    if (object.kind === "variable-resolver" && (resolvers.length === 0 || /pipeline/i.test(resolvers.join())))
      return { kind: "unknown", why: `its variable resolver "${object.name}" may run a pipeline` };
    if (object.kind !== "rdbms" || !connectionsOf(pipeline, transform).includes(object.name)) continue;
    const guarded = readOnlyConnection(object, pipeline);
    const dialect = "dialect" in guarded ? guarded.dialect : undefined;
    const why = dialect && whySqlWrites(topology, name, dialect);
    if (why) return { kind: "writer", cannotBeHeld: why };
    if ("obstacle" in guarded)
      return {
        kind: "unknown",
        why: `its connection "${object.name}" cannot be made read-only: ${guarded.obstacle}`,
      };
  }
  return undefined;
}

export function isConnectionSetting(tag: string): boolean {
  return /connection(_?name)?$/i.test(tag);
}

/** The names of the connections in its settings. */
function connectionsOf({ variables }: LoadedPipeline, { settings }: TransformDefinition): string[] {
  return settings.elements
    .filter(({ tag, content }) => isConnectionSetting(tag) && content)
    .map(({ content }) => variables.resolveIfPossible(content));
}

function whySqlWrites(topology: Topology, name: string, dialect: Dialect): string | undefined {
  const query = topology.declarationOf(name)?.onHop?.query;
  if (!query) return undefined;
  const sql = unlessFaulty(() => query(loadedSettings(topology, name), copyContext(topology, name, 0)));
  return sql === undefined ? "its SQL is in a file that we cannot read" : whyQueryWrites(sql, dialect);
}

/** Such as `"Save" in child.hpl`, at any depth. */
function writerInChild(parent: Topology, name: string): string | undefined {
  const child = parent.declarationOf(name)?.child && unlessFaulty(() => parent.child(name, 0));
  if (!child) return undefined;
  for (const inner of startedTransforms(child.pipeline.definition)) {
    const isWriter = child.natureOf(inner).kind === "writer";
    const found = isWriter
      ? `"${inner}" in ${basename(child.pipeline.source.file)}`
      : writerInChild(child, inner);
    if (found) return found;
  }
  return undefined;
}

/** As far as the settings tell, its own or those of the pipelines that it runs. */
export function declaredVariation(parent: Topology, name: string): Variation | undefined {
  const nature = parent.natureOf(name);
  if ("varies" in nature && nature.varies) return nature.varies;
  const child = parent.declarationOf(name)?.child && unlessFaulty(() => parent.child(name, 0));
  if (!child) return undefined;
  return [...startedTransforms(child.pipeline.definition)]
    .map((inner) => declaredVariation(child, inner))
    .find(Boolean);
}

/** For a transform that the built-in engine does not understand: all that its settings may stand for. */
export function guessedResources(
  { name, references, nature }: Judgement,
  pipeline: LoadedPipeline,
): Resource[] {
  const files = references.paths.map((path): Resource => {
    const stem = escapeRegExp(path);
    return { kind: "file", name: path, ...(nature.kind === "writer" && { pattern: new RegExp(`^${stem}`) }) };
  });
  const tables = connectionsOf(pipeline, pipeline.graph.get(name)).map((connection): Resource => {
    const known = connectionNamed(connection, pipeline);
    const database = known instanceof InspectorError ? connection : known.identity;
    const isSnapshot = pipeline.graph.predecessors(name).length === 0;
    return { kind: "table", name: `any table of the connection "${connection}"`, database, isSnapshot };
  });
  return [...files, ...tables];
}
