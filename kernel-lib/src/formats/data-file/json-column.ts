import type { ValueType } from "../../values/field";
import type { Value } from "../../values/value";
import { compact, kindOf, stringOf } from "../geojson/raw-json";
import { InstantSurvey } from "./instants";
import { numberAs, NumberSurvey } from "./numbers";

/** Judges a property from its values, each as JSON text. */
export class JsonColumn {
  private readonly kinds = new Set<ReturnType<typeof kindOf>>();
  private readonly numbers = new NumberSurvey();
  private readonly instants: InstantSurvey;

  constructor(timeZone: string) {
    this.instants = new InstantSurvey("iso", timeZone);
  }

  get isUsed(): boolean {
    return this.kinds.size > 0;
  }

  add(json = "null"): void {
    const kind = kindOf(json);
    if (kind !== "null") this.kinds.add(kind);
    if (kind === "number") this.numbers.add(json);
    if (kind === "string" && this.instants.fits) this.instants.add(stringOf(json));
  }

  judge(name: string, notes: string[]): { type: ValueType; valueOf(json: string): Value } {
    const { kinds, numbers, instants } = this;
    if (kinds.has("nested")) return { type: "JSON", valueOf: compact };
    const kind = kinds.size === 1 ? [...kinds][0] : undefined;
    if (kind === "boolean") return { type: "Boolean", valueOf: (json) => json === "true" };
    if (kind === "number") return { type: numbers.type, valueOf: (json) => numberAs(numbers.type, json) };
    if (kind === "string" && instants.fits)
      return { type: instants.type, valueOf: (json) => instants.valueOf(stringOf(json)) };
    if (kinds.size > 1) notes.push(`"${name}" is text, since it mixes ${[...kinds].join("s and ")}s.`);
    return { type: "String", valueOf: (json) => (json[0] === '"' ? stringOf(json) : json) };
  }
}
