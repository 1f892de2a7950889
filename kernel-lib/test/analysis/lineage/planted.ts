/** Random pipelines, each built beside a model that moves plain objects and knows what became of every one. */
import { grid, type PipelineSpec } from "../../support/pipelines";
import { comparison, errorHop, filterOn, joinOf, lookupIn, sortOn } from "./support";

interface Item {
  serial: number;
  id: string | null;
  qty: number;
  code: string | null;
  amount: string;
  x: number | null;
  /** Each step that made several of it, and which of those this is. */
  splits: [step: string, which: number][];
}

export interface Loss {
  at: string;
  kind: string;
  /** What the reason must say. */
  says: string[];
}

const PARTNERS = ["7", "AG", "BE", "ZH"];
/** The codes without a partner, and why. */
const STRAYS: [string | null, string, string][] = [
  ["XX", "absent", "the key is absent there"],
  [null, "null key", "the key is null"],
  ["BE ", "spaces", '"BE" differs only in spaces.'],
  ["zh", "case", '"ZH" differs only in case.'],
  ["007", "leading zeros", '"7" differs only in leading zeros.'],
];

export class Planting {
  readonly spec = { transforms: {}, hops: [], errors: [] } as Required<Omit<PipelineSpec, "parameters">>;
  /** By serial: the furthest place where a copy of the row ended. */
  private readonly ends = new Map<number, Loss>();
  private items: Item[] = [];
  private last = "Source";
  private key: string | undefined = "id";
  private amountIsText = true;

  constructor(private readonly draw: (below: number) => number) {
    for (let serial = 1, count = 12 + draw(40); serial <= count; serial++) {
      const fresh = {
        id: this.pick([null, " 3", "3", ...Array(6).fill(String(serial))]),
        qty: draw(10),
        code: this.pick([...PARTNERS, ...PARTNERS, ...STRAYS.map(([code]) => code)]),
        amount: this.pick(["1", "2", "3", "4", "many"]),
        x: this.pick([1, 2, 3, 4, 50, null]),
        splits: [],
      };
      this.items.push({ ...(serial > 1 && draw(4) === 0 ? this.pick(this.items) : fresh), serial });
    }
    const lines = this.items.map((item) => [
      item.serial,
      item.id,
      item.qty,
      item.code,
      item.amount,
      item.x && `POINT (${item.x} 1)`,
    ]);
    this.spec.transforms.Source = grid(
      ["serial:Integer", "id", "qty:Integer", "code", "amount", "geom"],
      lines,
    );
    // Without the serial, some rows cannot be told apart in the pipeline.
    if (draw(3) > 0) this.add("Anonymous", { type: "SelectValues", fields: { remove: { name: "serial" } } });
  }

  plant(stages: readonly Stage[]) {
    for (const [number, stage] of stages.entries()) this[stage](`${stage} ${number}`);
    this.add("Result", { type: "Dummy" });
    const serials = [...new Set(this.items.map(({ serial }) => serial))].sort((a, b) => a - b);
    const order = Object.keys(this.spec.transforms);
    const multiplied = serials.flatMap((serial) => {
      const [first, ...others] = this.items.filter((item) => item.serial === serial);
      const partings = others.map(
        ({ splits }) => splits.find(([, which], at) => which !== first.splits[at][1])![0],
      );
      const [at] = partings.sort((a, b) => order.indexOf(a) - order.indexOf(b));
      return others.length > 0 ? [{ serial, at, times: others.length + 1 }] : [];
    });
    const lost = [...this.ends].filter(([serial]) => !serials.includes(serial)).sort(([a], [b]) => a - b);
    return { lost, multiplied };
  }

  filter(name: string) {
    const [low, banned, isRouted] = [this.draw(4), this.draw(10), this.draw(2)];
    const terms = [comparison("qty", ">=", low), comparison("qty", "=", banned, { operator: "AND NOT" })];
    const targets = isRouted ? { send_true_to: `${name} yes`, send_false_to: `${name} no` } : {};
    this.add(name, filterOn({ conditions: { condition: terms } }, targets));
    if (isRouted) this.side(name, `${name} no`);
    if (isRouted) this.add(`${name} yes`, { type: "Dummy" });
    this.drop(name, ({ qty }) => {
      const causes = [
        ...(qty < low ? [`qty >= ${low} fails for qty = ${qty}`] : []),
        ...(qty === banned ? [`qty = ${banned} holds for qty = ${qty}`] : []),
      ];
      return (
        causes.length > 0 && [
          "filter",
          `false: ${causes.join(" and ")}.`,
          ...(isRouted ? [`"${name} no"`] : []),
        ]
      );
    });
  }

  /** One branch ends, and two meet again. */
  branch(name: string) {
    const [gone, detour] = [this.draw(5), 5 + this.draw(5)];
    const cases = [gone, detour].map((value, at) => ({
      value,
      target_transform: `${name} ${["end", "detour"][at]}`,
    }));
    const settings = {
      fieldname: "qty",
      case_value_type: "Integer",
      default_target_transform: `${name} rest`,
    };
    this.add(name, { type: "SwitchCase", ...settings, cases: { case: cases } });
    this.side(name, `${name} end`);
    this.meet(name, [`${name} detour`, `${name} rest`]);
    this.drop(
      name,
      ({ qty }) => qty === gone && ["branch", `A case matches qty = ${gone}.`, `goes to "${name} end"`],
    );
    this.items = [true, false].flatMap((isDetour) =>
      this.items.filter(({ qty }) => (qty === detour) === isDetour),
    );
  }

  reject(name: string) {
    if (!this.amountIsText) return;
    this.amountIsText = false;
    this.add(name, { type: "SelectValues", fields: { meta: { name: "amount", type: "Integer" } } });
    this.side(name, `${name} errors`);
    this.spec.errors.push(errorHop(name, `${name} errors`));
    this.drop(
      name,
      ({ amount }) => amount === "many" && ["error hop", `error hop to "${name} errors": `, "many"],
    );
  }

  duplicate(name: string) {
    const kind = this.pick(["Unique", "UniqueRowsByHashSet", "SortRows"]);
    const settings = { fields: { field: { name: "qty" } }, store_values: true };
    this.add(name, kind === "SortRows" ? sortOn("qty", { unique_rows: true }) : { type: kind, ...settings });
    if (kind === "SortRows") this.items.sort((a, b) => a.qty - b.qty);
    const kept: Item[] = [];
    this.drop(name, (item) => {
      const twin = (kind === "Unique" ? kept.slice(-1) : kept).find(({ qty }) => qty === item.qty);
      if (!twin) kept.push(item);
      return (
        twin && ["duplicate", `duplicate by qty = ${item.qty}. Kept instead: row ${twin.serial} of "Source"`]
      );
    });
  }

  join(name: string) {
    const [isUnsorted, isDoubled] = [this.draw(2), this.draw(2)];
    const codes = [
      ...PARTNERS.slice(isUnsorted),
      ...(isDoubled ? ["ZH"] : []),
      ...PARTNERS.slice(0, isUnsorted),
    ];
    this.add(`${name} sort`, sortOn("code"));
    this.partners(name, codes);
    this.add(name, joinOf(`${name} sort`, `${name} partners`, "code", `${name} code`));
    const text = ({ code }: Item) => code ?? "";
    this.items.sort((a, b) => Number(text(a) > text(b)) - Number(text(a) < text(b)));
    this.drop(name, ({ code }) => {
      if (isUnsorted && code === "7") return ["unsorted", `the rows of "${name} partners" are not sorted`];
      const stray = STRAYS.find(([own]) => own === code);
      return stray && [stray[1], `No partner in "${name} partners"`, stray[2]];
    });
    this.items = this.items.flatMap((item) =>
      isDoubled && item.code === "ZH" ? this.split(item, name, 2) : item,
    );
  }

  /** The lookup drops nothing, but the filter after it does. */
  lookup(name: string) {
    this.partners(name, PARTNERS);
    this.add(name, lookupIn(`${name} partners`, "code", `${name} code`, `${name} label`));
    this.add(`${name} found`, filterOn(comparison(`${name} label`, "IS NOT NULL")));
    this.drop(`${name} found`, ({ code }) => {
      const stray = STRAYS.find(([own]) => own === code);
      return stray && ["lookup", "IS NOT NULL fails", `at "${name}": No partner`, stray[2]];
    });
  }

  distribute(name: string) {
    this.add(name, { type: "Dummy" });
    this.side(name, `${name} log`);
    this.add(`${name} on`, { type: "Dummy" });
    this.drop(name, (_, at) => at % 2 === 0 && ["round-robin", "round-robin", `goes to "${name} log"`]);
  }

  sample(name: string) {
    const first = 2 + this.draw(3);
    this.add(name, { type: "SampleRows", linesrange: `${first}..30` });
    this.drop(
      name,
      (_, at) => (at + 1 < first || at + 1 > 30) && ["sample", `row ${at + 1} here`, `lines ${first}..30`],
    );
  }

  within(name: string) {
    this.spec.transforms[`${name} area`] = grid(["geom"], [["POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0))"]]);
    const settings = { operationId: "within", resultMode: "KEEP_MATCHED", infoTransformName: `${name} area` };
    this.add(name, { type: "SPATIAL_PREDICATE_TRANSFORM", ...settings });
    this.spec.hops.push(`${name} area > ${name}`);
    this.drop(name, ({ x }) =>
      x === null ? ["no geometry", "is null"] : x > 9 && ["geometry", 'fails the predicate "within"'],
    );
  }

  clone(name: string) {
    this.add(name, { type: "CloneRow", nrclones: 1 });
    this.items = this.items.flatMap((item) => this.split(item, name, 2));
  }

  copy(name: string) {
    this.add(name, { type: "Dummy", distribute: false });
    this.meet(name, [`${name} a`, `${name} b`]);
    const pairs = this.items.map((item) => this.split(item, name, 2));
    this.items = [0, 1].flatMap((which) => pairs.map((pair) => pair[which]));
  }

  /** Renames, trims or removes the key, which loses no row. */
  rekey(name: string) {
    const { key } = this;
    if (!key) return;
    const way = this.draw(3);
    if (way === 0)
      this.add(name, {
        type: "StringOperations",
        fields: { field: { in_stream_name: key, trim_type: "both" } },
      });
    if (way === 1) this.add(name, { type: "SelectValues", fields: { meta: { name: key, rename: name } } });
    if (way === 2) this.add(name, { type: "SelectValues", fields: { remove: { name: key } } });
    this.key = [key, name, undefined][way];
  }

  private pick<T>(choices: readonly T[]) {
    return choices[this.draw(choices.length)];
  }

  private add(name: string, transform: PipelineSpec["transforms"][string]) {
    this.spec.transforms[name] = transform;
    this.spec.hops.push(`${this.last} > ${name}`);
    this.last = name;
  }

  private side(from: string, name: string) {
    this.spec.transforms[name] = { type: "Dummy" };
    this.spec.hops.push(`${from} > ${name}`);
  }

  private meet(from: string, branches: string[]) {
    for (const branch of branches) this.side(from, branch);
    this.last = `${from} met`;
    for (const branch of branches) this.side(branch, this.last);
  }

  private partners(name: string, codes: string[]) {
    const lines = codes.map((code, at) => [code, `label ${at}`]);
    this.spec.transforms[`${name} partners`] = grid([`${name} code`, `${name} label`], lines);
    this.spec.hops.push(`${name} partners > ${name}`);
  }

  private split(item: Item, step: string, count: number): Item[] {
    return Array.from({ length: count }, (_, which) => ({
      ...item,
      splits: [...item.splits, [step, which]],
    }));
  }

  /** `why` gives the kind of loss and what its reason must say. */
  private drop(at: string, why: (item: Item, position: number) => string[] | false | undefined) {
    this.items = this.items.filter((item, position) => {
      const [kind, ...says] = why(item, position) || [];
      if (kind && this.ends.get(item.serial)?.at !== at) this.ends.set(item.serial, { at, kind, says });
      return !kind;
    });
  }
}

// prettier-ignore
export const STAGES = [
  "filter", "branch", "reject", "duplicate", "join", "lookup", "distribute", "sample", "within", "clone", "copy", "rekey",
] as const;
export type Stage = (typeof STAGES)[number];
