import type { Field, ValueEnvironment } from "../../values/field";
import { arePlain } from "./plain-scripts";
import { REFUSED_NAMES, refuseWhatShows, requireOwnTimeZone } from "./refused-names";
import { readScript, type ScriptSource } from "./script-source";

export interface Tab {
  readonly name: string;
  readonly text: string;
  readonly role: "row" | "start" | "end" | undefined;
}

/** The scripts of a transform, checked. */
export interface ScriptPlan {
  readonly row: ScriptSource;
  readonly start?: ScriptSource;
  readonly end?: ScriptSource;
  /** The sources that LoadScriptFromTab can load. */
  readonly tabs: readonly (readonly [name: string, source: string])[];
  readonly referenced: ReadonlySet<string>;
  /** Whether a script may reach a variable that its text does not name. */
  readonly isReflective: boolean;
  readonly isPlain: boolean;
  /** Names to refuse should a script reach them in a way that its text does not show. */
  readonly refused: readonly string[];
}

/** `methods` are those of the Java objects, by type. */
export async function planScripts(
  tabs: readonly Tab[],
  boundFields: readonly Field[],
  methods: Readonly<Record<string, readonly string[]>>,
  environment: ValueEnvironment,
): Promise<ScriptPlan> {
  const { timeZone } = environment;
  const read = (some: readonly Tab[]): Promise<(Tab & ScriptSource)[]> =>
    Promise.all(
      some.map(async (tab) => ({ ...tab, ...(await readScript(tab.name, tab.text, environment)) })),
    );
  const running = await read(tabs.filter(({ role }) => role));
  const loadsTabs = running.some(({ referenced }) => referenced.has("LoadScriptFromTab"));
  const scripts = loadsTabs ? [...running, ...(await read(tabs.filter(({ role }) => !role)))] : running;

  const declared = new Set(scripts.flatMap((script) => [...script.declared]));
  const referenced = new Set(scripts.flatMap((script) => [...script.referenced]));
  const ownNames = new Set([...declared, ...boundFields.map(({ name }) => name)]);
  const javaVariables = [
    ...boundFields.filter(({ type }) => !/^(String|Integer|Number|BigNumber|Boolean)$/.test(type)),
    { name: "_transform_", type: "Transform" },
    { name: "rowMeta", type: "RowMeta" },
  ].filter(({ name }) => !declared.has(name));
  const methodsByVariable = new Map(javaVariables.map(({ name, type }) => [name, methods[type] ?? []]));
  for (const script of scripts) refuseWhatShows(script.name, script, ownNames, methodsByVariable);

  if (referenced.has("Date")) requireOwnTimeZone(timeZone);
  const withRole = (role: Tab["role"]): ScriptSource | undefined =>
    running.findLast((script) => script.role === role);
  return {
    row: withRole("row") as ScriptSource,
    start: withRole("start"),
    end: withRole("end"),
    tabs: scripts.map(({ name, source }) => [name, source]),
    referenced,
    isReflective: scripts.some(({ source }) =>
      /\b(this|globalThis|eval|Function|constructor)\b/.test(source),
    ),
    isPlain: await arePlain(scripts.flatMap(({ source, body }) => [source, body])),
    refused: [...REFUSED_NAMES.keys()].filter((name) => !ownNames.has(name)),
  };
}
