import type { AccountLine } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import type { Analysis } from "../lineage/analysis";
import type { Flow } from "../lineage/flow";
import { type Place, placeName } from "./trail";

export interface PlannedLayer {
  /** The recording that its rows come from. */
  readonly flow: Flow;
  write(): Promise<StoredLayer>;
}

/** What an explanation says, as it is found. */
export class Account {
  readonly layers: PlannedLayer[] = [];
  private readonly findings = new Set<string>();
  private readonly steps: AccountLine[] = [];

  constructor(readonly analysis: Analysis) {}

  step(place: Place, depth: number, text: string): void {
    if (!place.frame.isRepeat) this.steps.push({ kind: "step", depth, text: `${placeName(place)}: ${text}` });
  }

  /** `why` ends the sentence. */
  stop(place: Place, depth: number, why: string): void {
    const text = `It stops at ${placeName(place)}: ${why}.`;
    if (!this.steps.some((line) => line.text === text)) this.steps.push({ kind: "stop", depth, text });
  }

  finding(text: string): void {
    this.findings.add(text);
  }

  get lines(): AccountLine[] {
    return [
      ...[...this.findings].map((text) => ({ kind: "finding", depth: 0, text }) as const),
      ...this.steps,
    ];
  }
}
