// All that keeps a pipeline's transforms from giving rows here. Nothing runs, and no connection is opened.
import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { attempt, InspectorError, unlessFaulty } from "../errors";
import { callOf, familyOf, handedDown } from "../pipeline/children";
import { startedTransforms } from "../pipeline/definition";
import { Assembly } from "./assembly";
import {
  configureCopy,
  type ConfiguredCopy,
  familyOfCopies,
  isWriter,
  lackingIn,
  requireNormalType,
  resourcesRead,
} from "./configure";
import type { Section } from "./engine";
import { errorStreamInUse, whyConsentIsNeeded, whyNotHeld } from "./holding";
import { absentFiles, type Obstacle, obstacleOf, unsetAtRun } from "./obstacle";
import { canBeRehearsed } from "./rehearsing";
import { changesFile } from "./resources";
import { checkRouting } from "./routing-check";
import type { Topology } from "./topology";
import type { Resource } from "./transform";
import { vouchingFor } from "./trust";
import { checkWaits, skippedWriters } from "./waiting";
import { wayAround } from "./way-around";

/** A refusal or a picture should not wait for a large file to be read. */
export const QUICK_SOURCE_BYTES = 8 * 1024 * 1024;

export interface SurveyOptions {
  /** The transforms to look at. By default all that Hop starts. */
  readonly among?: ReadonlySet<string>;
  /** Fields are worked out only behind sources of at most this size, since some formats are read to the end for that. */
  readonly maxSourceBytes?: number;
  /** What the pipeline was given in place of its transforms' output. */
  readonly inputs?: Section["inputs"];
  /** False where its writers will write, or be rehearsed. */
  readonly holdsWriters?: boolean;
}

/** Upstream first. */
export function findObstacles(topology: Topology, options: SurveyOptions = {}): Promise<Obstacle[]> {
  return new Survey(topology, options).run();
}

/** The last transforms that can run, among these. */
export function furthestTransforms(
  { pipeline: { graph } }: Topology,
  among: ReadonlySet<string>,
  blockers: readonly string[],
): string[] {
  if (blockers.includes("")) return [];
  const blocked = graph.downstream(blockers);
  const isFree = (name: string): boolean => among.has(name) && !blocked.has(name);
  return graph.order.filter(
    (name) => isFree(name) && !graph.successors(name).some((to) => isFree(to) && graph.feeds(name, to)),
  );
}

class Survey {
  private readonly found: Obstacle[] = [];
  private readonly running: ReadonlySet<string>;
  private readonly copies = new Map<string, ConfiguredCopy[]>();
  private readonly sources = new Map<ConfiguredCopy, readonly Resource[]>();

  constructor(
    private readonly topology: Topology,
    private readonly options: SurveyOptions,
  ) {
    this.running = options.among ?? startedTransforms(topology.pipeline.definition);
  }

  async run(): Promise<Obstacle[]> {
    const { graph, definition } = this.topology.pipeline;
    const ordered = graph.order.filter((name) => this.running.has(name));
    await this.attempt("", () => requireNormalType(definition));
    for (const name of ordered) await this.configure(name);
    const copies = [...this.copies.values()].flat();
    for (const name of this.copies.keys()) {
      await this.attempt(name, () => {
        checkRouting(this.sectionOf([name]), this.topology);
        checkWaits(this.topology, copies, name);
      });
    }
    const { holdsWriters = true } = this.options;
    const unheld = holdsWriters
      ? await this.checkHolding(ordered)
      : copies.flatMap(({ configured }) => configured.effects.writes ?? []);
    for (const name of this.copies.keys()) this.checkSources(name, unheld);
    for (const [name, [copy]] of holdsWriters ? this.copies : []) this.checkConsent(name, copy);
    await this.checkFields();
    const distinct = new Map(this.found.map((each) => [JSON.stringify([each.step, each.cause]), each]));
    return [...distinct.values()].sort((a, b) => ordered.indexOf(a.step) - ordered.indexOf(b.step));
  }

  private async attempt(name: string, work: () => unknown): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.found.push(obstacleOf(this.topology, name, error));
      return false;
    }
  }

  private async configure(name: string): Promise<void> {
    const { topology } = this;
    try {
      const copies = Array.from({ length: topology.copies(name) }, (_, copy) =>
        configureCopy(topology, name, copy),
      );
      for (const copy of familyOfCopies(copies)) this.sources.set(copy, await resourcesRead(copy));
      this.copies.set(name, copies);
      // An outline leaves out what fails.
      if (copies[0].child?.fromRows) this.found.push(...(await this.inChild(name)));
    } catch (error) {
      const inner = await this.inChild(name);
      // Those before it cannot deal out rows to an unknown number of copies.
      const hasCopies = unlessFaulty(() => topology.copies(name)) !== undefined;
      const blocks = [name, ...(hasCopies ? [] : topology.pipeline.graph.predecessors(name))];
      this.found.push(...(inner.length > 0 ? inner : [{ ...obstacleOf(topology, name, error), blocks }]));
    }
  }

  /** All of the child's obstacles, where configuring it has told only the first. */
  private async inChild(name: string): Promise<Obstacle[]> {
    const { topology } = this;
    const { child: calls, configure } = topology.declarationOf(name) ?? {};
    const child = calls && configure && unlessFaulty(() => topology.child(name, 0));
    if (!child) return [];
    const call = callOf(topology.pipeline.graph.get(name), topology.registry);
    const handed = [
      ...handedDown(call).map(([variable]) => variable),
      ...(call?.runsPerGroup ? this.jvmVariablesBefore(name) : []),
    ];
    const obstacles = await findObstacles(child, {
      maxSourceBytes: -1,
      holdsWriters: this.options.holdsWriters,
    });
    return obstacles
      .filter(({ variables }) => !variables?.every((variable) => handed.includes(variable)))
      .map((obstacle) => this.throughChild(name, child, obstacle));
  }

  /** A child that starts later sees those that were set for the JVM, also by an earlier child. */
  private jvmVariablesBefore(name: string): string[] {
    const { pipeline, registry } = this.topology;
    const transforms = [...pipeline.graph.upstream([name])]
      .filter((each) => each !== name)
      .map((each) => pipeline.graph.get(each));
    const { members } = familyOf(
      { ...pipeline, definition: { ...pipeline.definition, transforms } },
      registry,
    );
    return members
      .flatMap(({ definition }) => definition.transforms)
      .flatMap(({ type, settings }) => registry(type)?.jvmVariables?.(settings) ?? []);
  }

  private throughChild(name: string, child: Topology, obstacle: Obstacle): Obstacle {
    const { step, cause, variables, remedy } = obstacle;
    return {
      ...obstacle,
      step: name,
      blocks: undefined,
      cause: `In ${basename(child.pipeline.source.file)}${step && `, "${step}"`}: ${cause}`,
      remedy: variables ? remedy : wayAround(this.topology, name),
    };
  }

  private sectionOf(running: Iterable<string>): Section {
    const { pipeline } = this.topology;
    return {
      pipeline,
      running: new Set(running),
      feeds: [],
      streams: [],
      write: new Set(),
      inputs: this.options.inputs,
    };
  }

  /** Each end is looked at by itself, as a user would. Gives the files that the writers in the way would write. */
  private async checkHolding(ordered: readonly string[]): Promise<Resource[]> {
    const { topology } = this;
    const { graph } = topology.pipeline;
    const unheld = new Map<string, readonly Resource[]>();
    for (const end of furthestTransforms(topology, new Set(ordered), [])) {
      const section = this.sectionOf(graph.upstream([end]));
      const own = [...section.running].flatMap((name) => this.copies.get(name) ?? []);
      const copies = [...own, ...(unlessFaulty(() => skippedWriters(topology, own)) ?? [])];
      for (const writer of copies.filter(isWriter)) {
        const { name, configured } = writer;
        const reason =
          !unheld.has(name) && (await whyNotHeld(writer, section, topology, copies, "without connecting"));
        if (!reason) continue;
        const { writes = [], cannotWrite, failsToWrite } = configured.effects;
        unheld.set(name, writes);
        if (canBeRehearsed(configured.effects)) continue;
        const target = graph.get(name).errorHandling?.target;
        // Its MAIN stream is known all the same.
        const step = target && reason === errorStreamInUse(name, section, topology) ? target : name;
        const cause = `${step === name ? "It" : `"${name}"`} writes, and cannot be held: ${reason}.`;
        const readers = own.filter((copy) =>
          this.sources
            .get(copy)
            ?.some(
              (source) =>
                !existsSync(source.name) && writes.some((change) => changesFile(change, source.name)),
            ),
        );
        const waiters = section.running.has(name)
          ? []
          : own.filter((copy) => topology.declarationOf(copy.name)?.awaits);
        const blocks = [...readers, ...waiters].map((copy) => copy.name).concat(await this.stoppedBy(writer));
        // A writer that is only waited for opens by itself, but that is of no help behind the wait.
        const remedy = wayAround(topology, waiters.at(0)?.name ?? name);
        // With its connection in order, it would be rehearsed.
        const fault = failsToWrite && obstacleOf(topology, name, new InspectorError(cannotWrite ?? ""));
        this.found.push(fault ? { ...fault, step, blocks } : { step, kind: "option", cause, remedy, blocks });
      }
    }
    return [...unheld.values()].flat();
  }

  /** The writer and those behind it, as far as they cannot run while it is held. */
  private async stoppedBy(writer: ConfiguredCopy): Promise<string[]> {
    const { graph } = this.topology.pipeline;
    const stopped: string[] = [];
    for (const name of graph.downstream([writer.name])) {
      const section = this.sectionOf(graph.upstream([name]));
      const copies = [...section.running].flatMap((each) => this.copies.get(each) ?? []);
      if (await whyNotHeld(writer, section, this.topology, copies, "without connecting")) stopped.push(name);
    }
    return stopped;
  }

  private checkConsent(step: string, copy: ConfiguredCopy): void {
    const why = whyConsentIsNeeded(copy);
    if (!why) return;
    const remedy = `${wayAround(this.topology, step)} ${vouchingFor([step])}`;
    this.found.push({ step, kind: "option", cause: `It may write, since ${why}.`, remedy });
  }

  private checkSources(name: string, written: readonly Resource[]): void {
    const visit = (topology: Topology, copy: ConfiguredCopy): Obstacle[] => {
      const sources = this.sources.get(copy) ?? [];
      const { child } = copy;
      const inner = ((!child?.fromRows && child?.copies) || []).flatMap((each) =>
        visit(child?.topology ?? topology, each),
      );
      return [
        ...absentFiles(topology, copy.name, sources, written),
        ...unsetAtRun(topology, copy, sources),
        ...inner.map((obstacle) => this.throughChild(copy.name, child?.topology ?? topology, obstacle)),
      ];
    };
    for (const copy of this.copies.get(name) ?? []) this.found.push(...visit(this.topology, copy));
  }

  /** Opens the transforms whose input's fields are known, and whose own need no connection. */
  private async checkFields(): Promise<void> {
    const { topology } = this;
    const { graph, inputs } = topology.pipeline;
    const { layouts } = await Assembly.open(topology, this.sectionOf(this.running), [], 0);
    const known = new Set<string>();
    for (const [name, copies] of this.copies) {
      const isReady =
        graph.predecessors(name).every((from) => known.has(from)) &&
        (!inputs.has(name) || this.options.inputs?.has(name)) &&
        this.opensOffline(copies);
      if (!isReady) continue;
      const before = this.found.length;
      const opens = await this.attempt(name, async () => {
        for (const copy of copies) await layouts.open(copy, false);
      });
      if (opens) known.add(name);
      // A source that lacks its file may fail here for the same reason.
      else if (this.found.slice(0, before).some(({ step }) => step === name)) this.found.length = before;
    }
  }

  private opensOffline(copies: readonly ConfiguredCopy[]): boolean {
    const { maxSourceBytes = Infinity } = this.options;
    const isLocal = ({ kind, name }: Resource): boolean =>
      kind === "file" && (maxSourceBytes === Infinity || sizeOf(name) <= maxSourceBytes);
    return (
      maxSourceBytes >= 0 &&
      familyOfCopies(copies).every(
        (copy) =>
          !copy.configured.effects.cannotBeHeld &&
          !copy.sources.hasUris &&
          !copy.child?.fromRows?.length &&
          !(copy.child && lackingIn(copy.child).length > 0) &&
          this.sources.get(copy)?.every(isLocal),
      )
    );
  }
}

function sizeOf(path: string): number {
  return attempt(() => statSync(path).size) ?? 0;
}
