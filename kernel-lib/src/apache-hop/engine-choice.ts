import type { Engine, PreparedRun, Section } from "../engine/engine";
import { NeedsSandbox } from "../engine/rehearsing";
import { Topology } from "../engine/topology";
import { NeedsTrust } from "../engine/trust";
import { Refusal } from "../errors";
import { readRunConfiguration } from "../pipeline/run-configuration";
import { registry } from "../transforms/registry";
import { prepareCut } from "./cut/cut-run";
import { HopEngine, NeedsHop } from "./hop-engine";
import type { HopSurroundings } from "./runs/venue";
import { howToAddHop } from "./server/chosen-hop";
import { hasHop } from "./server/installation";

export type EngineName = "auto" | "builtin" | "hop";

export function chooseEngine(name: EngineName, builtin: Engine, surroundings: HopSurroundings): Engine {
  if (name === "builtin") return builtin;
  const hop = new HopEngine(builtin, surroundings);
  if (name === "hop") return hop;

  async function prepare(section: Section): Promise<PreparedRun> {
    const { metadata, source } = section.pipeline;
    if (source.runConfig && readRunConfiguration(metadata.fork(), source.runConfig).engine !== "Local")
      return hop.prepare(section);
    try {
      return await builtin.prepare(section);
    } catch (refusal) {
      if (!(refusal instanceof Refusal) || refusal instanceof NeedsTrust || refusal instanceof NeedsSandbox)
        throw refusal;
      const note = `The built-in engine cannot run this: ${refusal.message}`;
      if (hasHop(surroundings.environment) && !source.data)
        return prepareCut(section, new Topology(section.pipeline, registry), { builtin, hop }, [note]);
      return hop.prepare(section, [note]).catch((error: unknown) => {
        if (error instanceof NeedsHop || error instanceof NeedsTrust)
          refusal.message += ` A real Apache Hop can run it. ${howToAddHop(surroundings.environment)}`;
        throw refusal;
      });
    }
  }
  return { behaviour: builtin.behaviour, prepare };
}
