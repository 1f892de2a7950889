// JSONPath as JSON Input has it. Libraries follow RFC 9535, which gives no null for a missing name: columns would slip.
import { InspectorError } from "../../errors";
import type { Json } from "./json-tree";
import { holds } from "./path-filter";
import { parseJsonPath, type PathStep, type PathTest } from "./path-syntax";

export class JsonPath {
  private readonly steps: readonly PathStep[];
  private root: Json = null;
  private found: Json[] = [];
  /**
   * In `..[0].a` and `..[*].a`, Hop tries the last step on every item of an array, and keeps the result only
   * if the step before names that item's index. It remembers the index, even from one document to the next.
   */
  private triedIndex?: number;

  constructor(
    readonly text: string,
    /** Whether a missing name in the last step gives null, instead of nothing. */
    private readonly leafToNull: boolean,
  ) {
    this.steps = parseJsonPath(text);
  }

  /** Whether it names one value. */
  get isDefinite(): boolean {
    return this.steps.every(isDefinite);
  }

  /** The names before its first wide step, if an array there gives what its items give, each on its own. */
  get arrayNames(): string[] | undefined {
    const { steps } = this;
    const wide = steps.findIndex((step) => step.kind !== "names" || !isDefinite(step));
    const isLocal = (step: PathStep, at: number): boolean =>
      step.kind === "filter"
        ? !looksAtRoot(step.condition)
        : step.kind !== "descend" || steps[at + 1].kind === "names";
    if (!/^(all|filter|descend)$/.test(steps[wide]?.kind) || !steps.every(isLocal)) return undefined;
    return steps.slice(0, wide).flatMap((step) => (step.kind === "names" ? step.names : []));
  }

  select(root: Json): Json[] {
    const found: Json[] = (this.found = []);
    this.root = root;
    this.visit(root, 0);
    [this.root, this.found] = [null, []];
    return found;
  }

  private visit(value: Json, at: number): void {
    const step = this.steps.at(at);
    if (!step) return void this.found.push(value);
    const items = Array.isArray(value) ? value : [];
    const visitItem = (index: number): void => {
      const item = items.at(index);
      if (item !== undefined) this.visit(item, at + 1);
    };
    switch (step.kind) {
      case "names":
        if (value instanceof Map) this.visitMembers(value, step.names, at, step.names.length > 1);
        return;
      case "all":
        if (value instanceof Map) this.visitMembers(value, [...value.keys()], at, false);
        return items.forEach((_, index) => visitItem(index));
      case "indexes":
        return step.indexes.forEach(visitItem);
      case "slice": {
        const { from, to } = step;
        if (from === undefined || to === undefined)
          return items.slice(from, to).forEach((item) => this.visit(item, at + 1));
        for (let index = Math.max(from, -items.length); index < Math.min(to, items.length); index++)
          visitItem(index);
        return;
      }
      case "filter":
        if (!(value instanceof Map) && !Array.isArray(value) && this.steps.slice(0, at).every(isDefinite)) {
          throw new InspectorError(
            `The path "${this.text}" filters a value that is neither an object nor an array.`,
          );
        }
        for (const item of value instanceof Map ? [value] : items) {
          if (holds(step.condition, item, this.root)) this.visit(item, at + 1);
        }
        return;
      case "descend":
        return this.descend(value, at + 1);
    }
  }

  /** Several names in the last step give one object. */
  private visitMembers(
    members: Map<string, Json>,
    names: readonly string[],
    at: number,
    merges: boolean,
  ): void {
    const isLast = at === this.steps.length - 1;
    const present = isLast && this.leafToNull ? names : names.filter((name) => members.has(name));
    if (isLast && merges)
      return void this.found.push(new Map(present.map((name) => [name, members.get(name) ?? null])));
    if (isLast && this.triedIndex !== undefined) {
      const before = this.steps[at - 1];
      if (before.kind !== "indexes" || before.indexes.join() !== String(this.triedIndex)) return;
    }
    for (const name of present) this.visit(members.get(name) ?? null, at + 1);
  }

  private descend(value: Json, at: number): void {
    if (!(value instanceof Map) && !Array.isArray(value)) return;
    const step = this.steps[at];
    const last = this.steps.length - 1;
    if (this.applies(step, value, at === last)) {
      if (value instanceof Map || at === last) this.visit(value, at);
      else {
        for (const [index, item] of value.entries()) {
          if (at + 1 === last) this.triedIndex = index;
          this.visit(item, at + 1);
        }
      }
    }
    for (const child of value.values()) this.descend(child, at);
  }

  private applies(step: PathStep, value: Json[] | Map<string, Json>, isLast: boolean): boolean {
    if (step.kind === "filter") return holds(step.condition, value, this.root);
    if (step.kind !== "names") return step.kind === "all" || Array.isArray(value);
    return (
      value instanceof Map && (!isLast || this.leafToNull || step.names.every((name) => value.has(name)))
    );
  }
}

function isDefinite(step: PathStep): boolean {
  return (step.kind === "names" ? step.names : step.kind === "indexes" ? step.indexes : []).length === 1;
}

function looksAtRoot(test: PathTest): boolean {
  if ("parts" in test) return test.parts.some(looksAtRoot);
  if (test.kind === "not") return looksAtRoot(test.part);
  const operands =
    test.kind === "compare" ? [test.left, test.right] : [test.kind === "matches" ? test.operand : test];
  return operands.some((operand) => "path" in operand && operand.path.fromRoot);
}
