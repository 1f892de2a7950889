import { pickBy } from "../collections";
import { inContext } from "../errors";
import type { StreamId } from "../protocol/result";
import type { Field } from "../values/field";
import { type ConfiguredChild, type ConfiguredCopy, transformContext } from "./configure";
import type { Section } from "./engine";
import { ErrorHop } from "./error-hop";
import { streamKey, type Topology } from "./topology";
import type { ChildPorts, ChildRuns, Step } from "./transform";

export interface OpenedCopy extends ConfiguredCopy {
  readonly step: Step;
  /** The transforms that make up its main input. */
  readonly mainSources: readonly string[];
  readonly errorHop?: ErrorHop;
}

/** Works out the fields of every stream, from the sources down. */
export class Layouts {
  private readonly known = new Map<string, readonly Field[]>();

  constructor(
    private readonly topology: Topology,
    private readonly section: Section,
    private readonly openChild: (
      child: ConfiguredChild,
      ports: ChildPorts,
      isAllowedToWrite: boolean,
    ) => Promise<Step>,
    private readonly childRuns: (caller: ConfiguredCopy) => ChildRuns,
  ) {
    for (const { stream, fields } of section.feeds)
      this.known.set(streamKey(stream), withOrigin(fields, undefined, true));
  }

  /** Call it for each transform after those that feed it. */
  async open(copy: ConfiguredCopy, isAllowedToWrite: boolean): Promise<OpenedCopy> {
    try {
      return await this.openCopy(copy, isAllowedToWrite);
    } catch (error) {
      throw inContext(transformContext(copy.name), error);
    }
  }

  of(stream: StreamId): readonly Field[] {
    if (stream.kind === "INPUT" && stream.peer !== undefined)
      return this.onHop(stream.peer, stream.transform);
    const fields = this.known.get(streamKey(stream));
    if (!fields) throw new Error(`The stream ${streamKey(stream)} is no part of the run.`);
    return fields;
  }

  onHop(from: string, to: string): readonly Field[] {
    return this.of(this.topology.streamOnHop(from, to));
  }

  private async openCopy(copy: ConfiguredCopy, isAllowedToWrite: boolean): Promise<OpenedCopy> {
    const { name } = copy;
    const { errorHandling } = this.topology.pipeline.graph.get(name);
    const neighbours = this.topology.neighbours(name, (source) => this.onHop(source, name));
    const { mainSources, inputFields } = neighbours;
    const step = await copy.configured.open({
      ...neighbours,
      isAllowedToWrite,
      given: this.section.inputs?.get(name),
      firstRows: this.section.running.size === 1 ? this.section.firstRows : undefined,
      openChild: (ports) => this.openChild(copy.child as ConfiguredChild, ports, isAllowedToWrite),
      childRuns: () => this.childRuns(copy),
    });
    const errorHop =
      errorHandling && new ErrorHop(errorHandling, copy.variables, step.rejectedFields ?? inputFields);
    const main: StreamId = { transform: name, kind: "MAIN" };
    const commented = this.topology.declarationOf(name)?.commentsFields;
    for (const stream of [main, ...this.topology.outputs(name)]) {
      const fields =
        stream.kind === "ERROR" && errorHop
          ? withOrigin(errorHop.fields, null)
          : withOrigin((stream.peer && step.fieldsTo?.(stream.peer)) || step.fields, name, commented);
      this.known.set(streamKey({ ...stream, copy: copy.copy }), fields);
    }
    return { ...copy, step, mainSources, errorHop };
  }
}

function withOrigin(fields: readonly Field[], transform?: string | null, commented?: boolean): Field[] {
  return fields.map((field) =>
    field.origin ? field : { ...field, origin: { transform }, commented: commented ?? field.commented },
  );
}

export function withoutOrigin(field: Field): Field {
  return pickBy(field, (_, key) => key !== "origin" && key !== "commented");
}

/** How two layouts differ so that their rows cannot be mixed, or undefined. */
export function layoutConflict(first: readonly Field[], other: readonly Field[]): string | undefined {
  if (first.length !== other.length) return `${other.length} fields instead of ${first.length}`;
  const index = first.findIndex((field, position) => field.type !== other[position].type);
  if (index < 0) return undefined;
  return `field ${index + 1} is the ${other[index].type} "${other[index].name}" instead of the ${first[index].type} "${first[index].name}"`;
}
