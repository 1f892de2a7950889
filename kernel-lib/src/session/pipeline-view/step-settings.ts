import { chooseStreams } from "../../capture/streams";
import { BuiltinEngine } from "../../engine/builtin-engine";
import type { Presentation, ShownSetting } from "../../engine/presentation";
import { namedPorts, producerOf, Topology } from "../../engine/topology";
import { InspectorError, messageOf } from "../../errors";
import { type LoadedPipeline, type PipelineSource, readPipeline } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import { findSecrets } from "../../pipeline/secrets";
import { Variables } from "../../pipeline/variables";
import { readWorkflow } from "../../pipeline/workflow";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import { XmlElement } from "../../pipeline/xml";
import { selectorOf } from "../../protocol/graph-streams";
import type { FieldChanges, StepSettings } from "../../protocol/pipeline-panel";
import type { StreamId } from "../../protocol/result";
import { registry } from "../../transforms/registry";
import type { Field } from "../../values/field";
import { actionOf } from "../../workflows/registry";

/** The graph shows these, or they say nothing of what a step does. */
const UNLISTED = /^(name|type|GUI|xloc|yloc|nr|draw|attributes(_hac)?)$/;
/** A Data grid may have thousands. */
const MOST_LINES = 1000;

/** The settings of a transform or an action, as they are in the file. They hold no secret. */
/** A transform or an action, and the file that has it. */
export interface NamedStep {
  source: PipelineSource;
  name: string;
}

export function stepSettings({ source, name }: NamedStep): StepSettings {
  const isWorkflow = isWorkflowFile(source.file);
  const loaded = isWorkflow ? readWorkflow(source) : readPipeline(source);
  const steps = loaded.root.children(isWorkflow ? "actions/action" : "transform");
  const step = steps.find((element) => element.text("name") === name);
  if (!step) throw new InspectorError(`The file no longer has "${name}".`);
  const settings = withoutSecrets(step, loaded);
  const declaration: Presentation | undefined = (isWorkflow ? actionOf : registry)(step.text("type") ?? "");
  const shown = Object.entries<ShownSetting>({ Description: "description", ...declaration?.shows }).flatMap(
    ([caption, setting]) => {
      const text = (typeof setting === "string" ? settings.text(setting) : setting(settings))?.trim();
      return text ? [{ caption, text }] : [];
    },
  );
  const lines = settings.elements.filter(({ tag }) => !UNLISTED.test(tag)).flatMap(linesOf);
  const more = lines.splice(MOST_LINES).length;
  return { shown, all: [...lines, ...(more > 0 ? [`… and ${more} more lines`] : [])].join("\n") };
}

function withoutSecrets(step: XmlElement, loaded: LoadedPipeline): XmlElement {
  const { leaves, allValues } = findSecrets(loaded, registry);
  const mask = secretMask(allValues);
  const masked = (element: XmlElement): XmlElement => {
    const { tag, elements, content } = element;
    const isSecret = leaves.has(element) && !Variables.isReference(content);
    return new XmlElement(tag, elements.map(masked), isSecret ? "***" : mask(content));
  };
  return masked(step);
}

function linesOf({ tag, elements, content }: XmlElement): string[] {
  const inner = elements.flatMap(linesOf).map((line) => `  ${line}`);
  if (inner.length > 0) return [tag, ...inner];
  return content.trim() === "" && content !== "\t" ? [] : [`${tag}: ${content}`];
}

/** It reads no rows, but asks the databases above the transform for their fields. */
export async function fieldChanges({ source, name }: NamedStep): Promise<FieldChanges> {
  const pipeline = readPipeline(source);
  const topology = new Topology(pipeline, registry);
  const mask = secretMask(findSecrets(pipeline, registry).values);
  try {
    const output: StreamId = { transform: name, kind: "MAIN" };
    const looksUp = namedPorts(pipeline.graph, name, registry)?.looksUp;
    const inputs = pipeline.graph
      .predecessors(name)
      .filter((peer) => !(looksUp && topology.isInfoHop(peer, name)))
      .map((peer): StreamId => ({ transform: name, kind: "INPUT", peer }));
    const fieldsOf = await layoutOf(topology, [output]);
    const [before, after] = [inputs.flatMap(fieldsOf), fieldsOf(output)];
    const lacking = (fields: readonly Field[], others: readonly Field[]): FieldChanges["added"] => {
      const known = new Set(others.map(({ name, type }) => `${type} ${name}`));
      return fields
        .filter(({ name, type }) => !known.has(`${type} ${name}`) && known.add(`${type} ${name}`))
        .map(({ name, type }) => ({ name, type }));
    };
    return { added: lacking(after, before), removed: lacking(before, after), count: after.length };
  } catch (error) {
    throw new InspectorError(mask(messageOf(error)), { cause: error });
  }
}

/** Gives the fields of the wanted streams and of those above them. Every writer is held. */
export async function layoutOf(
  topology: Topology,
  wanted: StreamId[],
): Promise<(stream: StreamId) => readonly Field[]> {
  const { pipeline } = topology;
  const write = new Set<string>();
  const { streams } = chooseStreams(topology, wanted.map(selectorOf), write);
  const running = pipeline.graph.upstream(streams.map(producerOf));
  const run = await new BuiltinEngine(registry).prepare({ pipeline, running, feeds: [], streams, write });
  return (stream) => {
    // One that runs in several copies has a stream for each.
    const producer = producerOf(stream);
    const own = stream.kind === "INPUT" ? topology.streamOnHop(producer, stream.transform) : stream;
    return run.fieldsOf(topology.copies(producer) > 1 ? { copy: 0, ...own } : own);
  };
}
