// Messages spell their next step as a cell would. The command line and the widget respell it when they show it.
import { attempt } from "../errors";
import { namesLabel } from "./labels";

export type Interface = "command line" | "widget";

type OptionValue = string | number | boolean | readonly string[] | Readonly<Record<string, string>>;

const TEXT = String.raw`"(?:[^"\\\n]|\\.)*"`;
const LIST = String.raw`\[(?:${TEXT}(?:, ?)?)+\]`;
const MAP = String.raw`\{ (?:${TEXT}: ${TEXT}(?:, )?)+ \}`;
const NUMBER = String.raw`\d+\b(?! rows?\b|,\d)`;

/** The options that messages name, by the form of their values. Other words before a colon are left alone. */
const OPTIONS: [value: string, names: string][] = [
  [LIST, "write trust caches"],
  [MAP, "inputs paths parameters sandbox"],
  [TEXT, "engine runConfig project environment hopVersion timeZone locale at"],
  [TEXT, "layer sheet encoding separator decimal dateOrder x y"],
  [NUMBER, "timeout crs skipRows"],
  ["true|false", "header"],
];

/** The other flags are the options' names in kebab case. */
const FLAGS: Readonly<Record<string, string>> = {
  inputs: "--rows",
  paths: "--path",
  parameters: "--param",
  caches: "--cache",
};

/** Where the pipeline widget has an option. It leaves the others to a cell. */
const CONTROLS: Readonly<Record<string, (names: string) => string>> = {
  parameters: (names) => `a value for ${names} under "Environment and parameters"`,
  environment: (name) => `${name} under "Environment and parameters"`,
  trust: (names) => `the dialog's box "Trust" for ${names}`,
  write: (names) => `the dialog's box "really write" for ${names}`,
};

const NAME = OPTIONS.flatMap(([, names]) => names.split(" ")).join("|");
const ASSIGNMENT = OPTIONS.map(([value, names]) => `(?:${names.replaceAll(" ", "|")}): (?:${value})`).join(
  "|",
);
/** What stands in quotes is the user's own text, and is passed over. */
const STEP = new RegExp(
  [
    String.raw`\b(?<assignment>${ASSIGNMENT})`,
    String.raw`(?<=\b[Tt]he options? (?:\w+ (?:or|and) )?)(?<bare>${NAME})\b`,
    String.raw`\b(?<call>inspect|record)\(pipeline, (?<streams>${TEXT}|${LIST})\)`,
    String.raw`\b(?<list>caches)\(\)`,
    String.raw`\buseHop\((?<hop>${TEXT})\)`,
    TEXT,
  ].join("|"),
  "g",
);

/** Such as `trust: ["Script"]`. */
export function option(name: string, value: OptionValue): string {
  const quote = (text: string): string => JSON.stringify(text);
  if (typeof value !== "object") return `${name}: ${JSON.stringify(value)}`;
  if (Array.isArray(value)) return `${name}: [${value.map(quote).join(", ")}]`;
  return `${name}: { ${Object.entries(value)
    .map((pair) => pair.map(quote).join(": "))
    .join(", ")} }`;
}

/** The step that replaces a transform's output. */
export function inputFor(transform: string): string {
  return option("inputs", { [transform]: "rows.csv" });
}

/** The step that sets variables. */
export function valuesFor(...variables: string[]): string {
  return option("parameters", Object.fromEntries(variables.map((name) => [name, "VALUE"])));
}

/** It comes after the steps that write nothing. */
export function allowingWrite(transform: string): string {
  return `To let it really write, pass ${option("write", [transform])}.`;
}

/** The step that looks at these transforms. */
export function inspecting(transforms: readonly string[]): string {
  return callOn("inspect", transforms);
}

/** The step that records them. */
export function recording(transforms: readonly string[]): string {
  return callOn("record", transforms);
}

function callOn(call: string, transforms: readonly string[]): string {
  const names = transforms.map((name) => JSON.stringify(name)).join(", ");
  return `${call}(pipeline, ${transforms.length > 1 ? `[${names}]` : names})`;
}

/** `file` is the pipeline as a command would name it. */
export function spelledFor(target: Interface, message: string, file = "FILE"): string {
  const worded = target === "widget" ? message.replace(/\bpass (?=(trust|write): \[)/g, "tick ") : message;
  return worded.replace(STEP, (whole: string, ...rest: unknown[]) => {
    const { assignment, bare, call, streams, list, hop } = rest.at(-1) as Partial<Record<string, string>>;
    const [option, value] = assignment?.split(/: (.*)/s) ?? [];
    const isCommand = target === "command line";
    if (bare) return isCommand ? flagOf(bare) : whole;
    if (list) return isCommand ? "hop-inspector caches" : '"Caches / replay…"';
    const given = parsed(value ?? streams ?? hop);
    if (given === undefined) return whole;
    if (hop)
      return isCommand ? `hop-inspector hop ${shellWord(String(given))}` : '"Use this Hop" in the dialog';
    if (option) return isCommand ? flagsOf(option, given) : controlOf(option, given, whole);
    const names = [given].flat().map(String);
    if (!isCommand)
      return `"${call === "record" ? "Record complete cache…" : "Inspect data…"}" on ${namesLabel(names)}`;
    if (call === "record") return `hop-inspector record ${shellWord(file)} ${names.map(shellWord).join(" ")}`;
    return names.map((name) => `hop-inspector capture ${shellWord(file)} ${shellWord(name)}`).join(", or ");
  });
}

function parsed(json: string | undefined): OptionValue | undefined {
  return json === undefined ? undefined : attempt(() => JSON.parse(json) as OptionValue);
}

function flagOf(name: string): string {
  return FLAGS[name] ?? `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

function flagsOf(name: string, value: OptionValue): string {
  const flag = flagOf(name);
  if (typeof value === "boolean") return value ? flag : flag.replace("--", "--no-");
  const isMap = typeof value === "object" && !Array.isArray(value);
  const words = isMap ? Object.entries(value).map((pair) => pair.join("=")) : [value].flat().map(String);
  return words.map((word) => `${flag} ${shellWord(word)}`).join(" ");
}

function controlOf(name: string, value: OptionValue, asInCell: string): string {
  const isMap = typeof value === "object" && !Array.isArray(value);
  const names = isMap ? Object.keys(value) : [value].flat().map(String);
  return CONTROLS[name]?.(namesLabel(names)) ?? `${asInCell} in a cell`;
}

/** Double quotes suit every shell, unless the text holds something that they would expand. */
function shellWord(text: string): string {
  if (/^[\w=./:+-]+$/.test(text)) return text;
  return /["$`!]|\\(\\|$)/.test(text) ? `'${text.replaceAll("'", String.raw`'\''`)}'` : `"${text}"`;
}
