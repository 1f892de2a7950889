import type { Activity } from "../../engine/activity";
import { configureCopy, transformContext } from "../../engine/configure";
import type {
  Engine,
  HopCount,
  PreparedRun,
  RunOptions,
  RunOutcome,
  Section,
  Tap,
  Usage,
} from "../../engine/engine";
import { rehearsedSection } from "../../engine/rehearsed-section";
import { rehearsing } from "../../engine/rehearsing";
import type { Topology } from "../../engine/topology";
import { NeedsTrust } from "../../engine/trust";
import { InspectorError, Refusal, unlessFaulty } from "../../errors";
import type { StreamId } from "../../protocol/result";
import type { Field } from "../../values/field";
import { checkLimits } from "../clone/limits";
import { conductOf } from "../effects/conduct";
import type { HopEngine } from "../hop-engine";
import { placementOf } from "../placement";
import { transformsForHop } from "./sides";
import { LongWait, type StagedPlan, StagedRun } from "./staged-run";
import { stagesOf } from "./stages";

/** Gives Hop only the transforms that need it. Where that would change a row, Hop gets the whole section. */
export async function prepareCut(
  asked: Section,
  topology: Topology,
  { builtin, hop }: { builtin: Engine; hop: HopEngine },
  notes: readonly string[],
): Promise<PreparedRun> {
  const isRehearsal = rehearsing.value !== undefined && asked.write === "all";
  const rehearsed = rehearsedSection(asked, topology);
  const section = isRehearsal ? { ...rehearsed, write: ourWriters(rehearsed, topology) } : asked;
  const onHop = transformsForHop(section, topology);
  const isFedGeometry = section.feeds.some(({ fields }) => fields.some(({ type }) => type === "Geometry"));
  if (!onHop || (onHop.size === section.running.size && !isFedGeometry)) return hop.prepare(section, notes);

  const whole = (why: Refusal): Promise<PreparedRun> =>
    hop.prepare(section, [...notes, `Apache Hop ran all of it: ${why.message.replace(/\.$/, "")}.`]);
  // Code that stays with us runs in our sandbox, and needs no trust.
  const ours = [...section.running].filter((name) => !onHop.has(name));
  const conduct = await conductOf(
    { ...section, trust: new Set([...(section.trust ?? []), ...ours]) },
    topology,
  );
  const placement = placementOf(section.pipeline);
  const stages = stagesOf(section, topology, onHop);
  const plan = { section, topology, stages, conduct, builtin, hop, hopLabel: placement.label, notes };
  try {
    for (const { running, outputs } of stages.filter(({ isOnHop }) => isOnHop))
      checkLimits({ ...section, running, streams: outputs, write: new Set() }, topology, placement);
    return new CutRun(await StagedRun.prepare({ ...plan, patience: patienceOf(section) }), plan, whole);
  } catch (error) {
    if (error instanceof Refusal) return whole(error);
    throw error;
  }
}

/** In a rehearsal the built-in engine writes, and Hop's own writers are held. */
function ourWriters({ running }: Section, topology: Topology): Set<string> {
  const writes = (name: string): boolean => {
    const effects = unlessFaulty(() => configureCopy(topology, name, 0).configured.effects);
    return effects?.writes !== undefined && !effects.hasNoCopy;
  };
  return new Set([...running].filter(writes));
}

/** A sample has its rows so far at any moment, even of an endless stream. A recording is of use only when whole. */
function patienceOf({ mayStopEarly, isRecorded, write }: Section): StagedPlan["patience"] {
  // Starting anew would write twice.
  if (write === "all" || write.size > 0) return undefined;
  if (mayStopEarly) return { rows: 100_000, milliseconds: 3000 };
  return isRecorded ? undefined : { rows: Infinity, milliseconds: 10_000 };
}

/** A run in stages, which gives way to one that is wholly on Hop if its start shows that it must. */
class CutRun implements PreparedRun {
  constructor(
    private run: PreparedRun,
    private readonly plan: StagedPlan,
    private readonly whole: (why: Refusal) => Promise<PreparedRun>,
  ) {}

  get engine(): string {
    return this.run.engine;
  }

  get held(): readonly string[] {
    return this.run.held;
  }

  get written(): readonly string[] {
    return this.run.written;
  }

  get onHop(): readonly string[] | undefined {
    return this.run.onHop;
  }

  async start(options: RunOptions): Promise<RunOutcome | undefined> {
    const switchTo = async (next: Promise<PreparedRun>): Promise<RunOutcome | undefined> => {
      const [run] = await Promise.all([next, this.run.dispose?.()]);
      this.run = run;
      return run.start?.(options);
    };
    const { onHop = [] } = this.run;
    try {
      return await this.run.start?.(options);
    } catch (why) {
      if (!(why instanceof Refusal) || why instanceof NeedsTrust) throw why;
      await this.run.dispose?.();
      if (!(why instanceof LongWait)) return switchTo(this.whole(why));
      // Waiting is better than failing, where Hop may not or cannot run what we can.
      try {
        const early = await switchTo(this.whole(why));
        const fault = early?.error?.message;
        if (fault === undefined || onHop.some((name) => fault.startsWith(transformContext(name))))
          return early;
      } catch (error) {
        if (!(error instanceof InspectorError)) throw error;
      }
      return switchTo(StagedRun.prepare(this.plan));
    }
  }

  execute(taps: readonly Tap[], options: RunOptions): Promise<RunOutcome> {
    return this.run.execute(taps, options);
  }

  async dispose(): Promise<void> {
    await this.run.dispose?.();
  }

  fieldsOf(stream: StreamId): readonly Field[] {
    return this.run.fieldsOf(stream);
  }

  usageOf(transform: string): Usage {
    return this.run.usageOf(transform);
  }

  hopCounts(): HopCount[] {
    return this.run.hopCounts();
  }

  activity(): Activity[] {
    return this.run.activity?.() ?? [];
  }
}
