import { readDate } from "../../../transforms/script/date-reading";
import { refusalOf, REFUSED_NAMES, requireOwnTimeZone } from "../../../transforms/script/refused-names";
import { Sandbox } from "../../../transforms/script/sandbox";
import { readScript, type ScriptSource } from "../../../transforms/script/script-source";
import type { ScriptValue } from "../../../transforms/script/script-values";
import type { HopRelease } from "../../../values/releases";
import { type Action, ANY_FILE, type ResultPart } from "../../action";
import type { Log } from "../../log";
import { ActionResult } from "../../result";
import { ACTION_GUEST_SOURCE } from "./guest";
import { javaClasses, sampleInstances } from "./java-classes";
import {
  actionObject,
  type Answer,
  type Argument,
  JavaObject,
  javaString,
  logObject,
  methodNames,
  resultObject,
  rowObject,
  workflowObject,
} from "./java-objects";

/** The words by which a script reaches each part of the result. */
const PARTS: [ResultPart, RegExp][] = [
  ["rows", /rows/i],
  ["files", /resultFiles/i],
  ["lines", /lines/i],
  ["log", /logText/i],
];

const STANDARD_OBJECTS = [
  Object,
  Function,
  Array,
  String,
  Number,
  Date,
  RegExp,
  Map,
  Set,
  Math,
  JSON,
  Reflect,
];

export const javascript: Action = {
  ids: ["EVAL"],
  label: "JavaScript",
  family: "script",
  shows: { Script: "script" },
  nature: "pure",
  keepsErrors: true,
  async configure(settings, context) {
    const { name, scope, environment } = context;
    const text = settings.text("script") ?? "";
    const script = await readScript(name, text, environment);
    const classes = javaClasses(context);
    const packages = Object.entries(classes).map(([key, members]) => [key, new JavaObject(key, {}, members)]);
    const java = new JavaObject("java", {}, Object.fromEntries(packages));
    let actionLog: Log;
    const objectsOf = (result: ActionResult): Record<string, JavaObject> => {
      const log = logObject(name, () => actionLog);
      const [action, workflow] = [actionObject(context, log), workflowObject(scope, log)];
      return {
        ...{
          log,
          action,
          _action_: action,
          _entry_: action,
          parent_workflow: workflow,
          parent_job: workflow,
        },
        previous_result: resultObject(result, environment),
        java,
        Packages: new JavaObject("Packages", {}, { java }),
      };
    };
    const objects = objectsOf(new ActionResult());
    refuseWhatShows(script, objects);
    for (const [whole, within, name] of script.members.some(([, member]) => member in classes)
      ? text.matchAll(/\bjava\.([a-z.]+)\.([A-Z]\w*)/g)
      : [])
      if (!classes[within]?.[name] && script.members.some(([, member]) => member === name))
        throw refusalOf(whole);
    refuseUnknownCalls(
      text,
      script,
      methodNames([...Object.values(objects), ...sampleInstances(context)], environment),
    );
    if (script.referenced.has("Date")) requireOwnTimeZone(environment.timeZone);
    return {
      effects: {
        takes: PARTS.flatMap(([part, words]) => (words.test(text) ? part : [])),
        gives: ["log"],
        reads: /\bjava\.io\b/.test(text) ? [ANY_FILE] : [],
        sets: /set(Variable|Property)|clearProperty/.test(text) ? "any" : undefined,
        maySet: [...text.matchAll(/setVariable\(\s*["']([^"']+)/g)].map(([, variable]) => variable),
        varies: /\b(Date|Calendar|currentTimeMillis)\b/.test(text)
          ? "clock"
          : /\brandom\b/.test(text)
            ? "chance"
            : undefined,
      },
      async run(result, { log }) {
        actionLog = log;
        const counts = Object.entries(result.lines).map(([counter, count]) => [
          `lines_${counter.toLowerCase()}`,
          count,
        ]);
        const globals = {
          ...Object.fromEntries(counts),
          ...{ errors: result.errors, files_retrieved: 0, exit_status: 0, nr: result.depth },
          is_windows: process.platform === "win32",
          rows: script.referenced.has("rows") ? result.rows.map((row) => rowObject(row, environment)) : [],
          ...objectsOf(result),
        };
        result.end(await evaluate(text, globals, environment));
      },
    };
  },
};

function refuseWhatShows(
  { referenced, declared, members }: ScriptSource,
  objects: Record<string, JavaObject>,
): void {
  const isMissing = (object: JavaObject | undefined, member: string): boolean =>
    object !== undefined &&
    !Object.keys({ ...object.methods, ...object.members }).some((key) =>
      key.toLowerCase().endsWith(member.toLowerCase()),
    );
  const what =
    [...referenced].find((name) => REFUSED_NAMES.has(name) && !declared.has(name) && !(name in objects)) ??
    members
      .find(([object, member]) => !declared.has(object) && isMissing(objects[object], member))
      ?.join(".");
  if (what) throw refusalOf(what);
}

/** A method that neither JavaScript, we nor the script itself has can only be one of Java's. */
function refuseUnknownCalls(text: string, { members }: ScriptSource, known: ReadonlySet<string>): void {
  const isStandard = (name: string): boolean =>
    STANDARD_OBJECTS.some((object) => name in object || name in Object(Reflect.get(object, "prototype")));
  const words = [...text.matchAll(/(\.\s*)?([\w$]+)\s*(\()?/g)];
  const isOnlyCalled = (name: string): boolean =>
    words.every(([, dot, word, bracket]) => word !== name || (dot && bracket));
  const unknown = members.find(([, name]) => !known.has(name) && !isStandard(name) && isOnlyCalled(name));
  if (unknown) throw refusalOf(`the Java member ${unknown[1]}`);
}

/** Whether the script's last value counts as true. */
async function evaluate(
  script: string,
  globals: Record<string, Answer>,
  release: HopRelease,
): Promise<boolean> {
  const objects: JavaObject[] = [];
  const wireOf = (answer: Answer): unknown => {
    if (Array.isArray(answer)) return answer.map(wireOf);
    const object = typeof answer === "string" ? javaString(answer) : answer;
    if (!(object instanceof JavaObject)) return object ?? null;
    const { text, methods, members } = object;
    const id = objects.push(object) - 1;
    return {
      id,
      text,
      isString: object !== answer,
      methods: Object.keys(methods),
      members: members && wiresOf(members),
    };
  };
  const wiresOf = (some: Record<string, Answer>): unknown =>
    Object.fromEntries(Object.entries(some).map(([name, answer]) => [name, wireOf(answer)]));

  let verdict = false;
  const call = (name: string, [id, member, json]: ScriptValue[]): ScriptValue => {
    if (name === "readDate") return readDate(String(id), release);
    if (name === "toPrimitive" || name === "refuse") throw refusalOf("a Date as text");
    if (name !== "bridge") return false;
    const values = (JSON.parse(String(json)) as (Exclude<Argument, JavaObject> | { id: number })[]).map(
      (value) => (typeof value === "object" && value ? objects[value.id] : value),
    );
    const object = objects.at(Number(id));
    if (member === "verdict") verdict = values[0] === true;
    else if (object && Object.hasOwn(object.methods, String(member)))
      return JSON.stringify(wireOf(object.methods[String(member)](...values)));
    else throw refusalOf(`the Java member ${String(member)}`);
    return null;
  };
  const sandbox = await Sandbox.create({ call, catchUp: () => {} });
  sandbox.send("setUp", { refused: [], constants: [], functions: ["bridge"], tabs: [] });
  sandbox.send(
    "run",
    `${ACTION_GUEST_SOURCE}(${JSON.stringify(wiresOf(globals))}, ${JSON.stringify(script)})`,
  );
  return verdict;
}
