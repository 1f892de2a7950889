// The Java objects that Hop gives the script of a JavaScript action.
import { InspectorError } from "../../../errors";
import { javaRegex } from "../../../formats/java-regex";
import { pathOfHopUri } from "../../../pipeline/paths";
import { existsSync } from "../../../system/disk";
import { converter } from "../../../values/convert";
import { indexOfField, newField, requireField, type ValueEnvironment } from "../../../values/field";
import { foldCase, trimControls } from "../../../values/text";
import type { ActionContext } from "../../action";
import type { Log } from "../../log";
import {
  type ActionResult,
  COUNTERS,
  fileNameOf,
  type ResultRow,
  textAt,
  type WorkflowFile,
} from "../../result";
import { Scope } from "../../scope";

/** A string of the script's own is plain text. The host's become Java strings. */
export type Argument = string | number | boolean | null | undefined | JavaObject;
export type Answer = Argument | void | readonly Argument[];
type Methods = Readonly<Record<string, (...values: Argument[]) => Answer>>;

export class JavaObject {
  constructor(
    readonly text: string,
    readonly methods: Methods,
    readonly members?: Readonly<Record<string, JavaObject | number>>,
  ) {}

  toString(): string {
    return this.text;
  }
}

export const optional = (value: Argument): string | undefined => (value ?? undefined)?.toString();

export function javaString(text: string): JavaObject {
  const pattern = (source: Argument): RegExp => {
    const own = javaRegex(String(source));
    return new RegExp(own, `${own.flags.replace("g", "")}g`);
  };
  return new JavaObject(text, {
    length: () => text.length,
    isEmpty: () => text === "",
    isBlank: () => text.trim() === "",
    substring(start, end = text.length) {
      if (Number(start) < 0 || Number(start) > Number(end) || Number(end) > text.length)
        throw new InspectorError(
          `a text of ${text.length} characters has none from ${String(start)} to ${String(end)}`,
        );
      return text.slice(Number(start), Number(end));
    },
    toUpperCase: () => text.toUpperCase(),
    toLowerCase: () => text.toLowerCase(),
    concat: (other) => text + String(other),
    compareTo(given) {
      const other = String(given);
      const at = [...Array(Math.min(text.length, other.length)).keys()].find(
        (each) => text[each] !== other[each],
      );
      return at === undefined ? text.length - other.length : text.charCodeAt(at) - other.charCodeAt(at);
    },
    replaceFirst: (source, added) =>
      text.replace(javaRegex(String(source)), String(added).replaceAll("$0", "$$&")),
    trim: () => trimControls(text),
    contains: (other) => text.includes(String(other)),
    equals: (other) => text === optional(other),
    equalsIgnoreCase: (other) => other != null && foldCase(text) === foldCase(String(other)),
    charAt: (index) => text.charCodeAt(Number(index)),
    matches: (source) => javaRegex(String(source), { whole: true }).test(text),
    replace: (old, added) => text.replaceAll(String(old), () => String(added)),
    replaceAll: (source, added) => text.replace(pattern(source), String(added).replaceAll("$0", "$$&")),
    split(source) {
      const parts = text.split(pattern(source));
      return text === "" ? parts : parts.slice(0, parts.findLastIndex(Boolean) + 1);
    },
  });
}

function list<T>(items: readonly T[], show: (item: T) => Argument): JavaObject {
  return new JavaObject("List", {
    size: () => items.length,
    isEmpty: () => items.length === 0,
    toArray: () => items.map(show),
    get(index) {
      if (Number(index) in items) return show(items[Number(index)]);
      throw new InspectorError(`a list of ${items.length} has no item ${index}`);
    },
  });
}

export function rowObject(row: ResultRow, environment: ValueEnvironment): JavaObject {
  const { fields, values } = row;
  const positionOf = (field: Argument): number =>
    typeof field === "number" ? field : requireField(fields, String(field));
  const as = (type: "Integer" | "Number" | "Boolean") => (field: Argument, fallback: Argument) => {
    const position = positionOf(field);
    if (!fields[position]) throw new InspectorError(`there is no field at position ${position}`);
    const value = converter(fields[position], newField("", type), environment)(values[position] ?? null);
    return value === null ? fallback : type === "Boolean" ? Boolean(value) : Number(value);
  };
  return new JavaObject("RowMetaAndData", {
    size: () => fields.length,
    getString: (field, fallback) => textAt(row, positionOf(field), environment) ?? fallback,
    getInteger: as("Integer"),
    getNumber: as("Number"),
    getBoolean: as("Boolean"),
    getRowMeta: () =>
      new JavaObject("RowMeta", {
        size: () => fields.length,
        indexOfValue: (name) => indexOfField(fields, String(name)),
        getFieldNames: () => fields.map(({ name }) => name),
      }),
  });
}

function fileObject(file: WorkflowFile): JavaObject {
  const path = pathOfHopUri(file.uri);
  const name = new JavaObject(file.uri, {
    getBaseName: () => fileNameOf(file),
    getExtension: () => /.\.([^.]*)$/.exec(fileNameOf(file))?.[1] ?? "",
    getPath: () => path,
    getURI: () => file.uri,
  });
  return new JavaObject(file.uri, {
    getFile: () => new JavaObject(file.uri, { getName: () => name, exists: () => existsSync(path) }),
    getOrigin: () => file.origin,
    getOriginParent: () => file.parentOrigin,
    getTypeCode: () => file.type,
  });
}

export function resultObject(result: ActionResult, environment: ValueEnvironment): JavaObject {
  return new JavaObject("Result", {
    ...Object.fromEntries(COUNTERS.map((counter) => [`getNrLines${counter}`, () => result.lines[counter]])),
    getResult: () => result.isTrue,
    isResult: () => result.isTrue,
    getNrErrors: () => result.errors,
    // The script's own value and errors replace these.
    setResult: () => {},
    setNrErrors: () => {},
    getExitStatus: () => 0,
    getNrFilesRetrieved: () => 0,
    getEntryNr: () => result.depth,
    isStopped: () => false,
    getLogText: () => result.logText,
    getRows: () => list(result.rows, (row) => rowObject(row, environment)),
    getResultFilesList: () => list(result.files, fileObject),
    getResultFiles() {
      const { files } = result;
      return new JavaObject("Map", {
        size: () => files.length,
        isEmpty: () => files.length === 0,
        containsKey: (key) => files.some(({ uri }) => uri === String(key)),
        keySet: () => list(files, ({ uri }) => uri),
        values: () => list(files, fileObject),
      });
    },
  });
}

export function workflowObject(scope: Scope, log: JavaObject): JavaObject {
  const { definition, parameters, source } = scope.workflow;
  const declared = (key: Argument): (typeof definition.parameters)[number] | undefined =>
    definition.parameters.find(({ name }) => name === String(key));
  const file = { getName: () => definition.name, getFilename: () => source.file };
  return new JavaObject(definition.name, {
    getVariable: (name, fallback) => scope.get(String(name)) ?? optional(fallback),
    setVariable: (name, value) => scope.set(String(name), optional(value)),
    resolve: (text) => scope.variables().resolveKnown(String(text)),
    listParameters: () => definition.parameters.map(({ name }) => name).sort(),
    getParameterValue: (name) => declared(name) && (parameters.get(String(name)) ?? ""),
    getParameterDefault: (name) => declared(name)?.defaultValue,
    getWorkflowName: file.getName,
    getFilename: file.getFilename,
    getWorkflowMeta: () => new JavaObject(definition.name, file),
    getParentWorkflow: () => (scope.parent instanceof Scope ? workflowObject(scope.parent, log) : null),
    getLogChannel: () => log,
    isStopped: () => scope.isStopped,
    stopExecution: () => scope.stop(),
  });
}

export function logObject(name: string, log: () => Log): JavaObject {
  const levels = ["Error", "Minimal", "Basic", "Detailed", "Debug", "Rowlevel"];
  const writer = (level: string) => (message: Argument) => log().write(name, String(message), level);
  return new JavaObject(name, Object.fromEntries(levels.map((level) => [`log${level}`, writer(level)])));
}

export function actionObject({ name, variables, scope }: ActionContext, log: JavaObject): JavaObject {
  let own = variables;
  return new JavaObject(name, {
    ...log.methods,
    getName: () => name,
    getLogChannel: () => log,
    getParentWorkflow: () => workflowObject(scope, log),
    getVariable: (key, fallback) => own.get(String(key)) ?? optional(fallback),
    setVariable: (key, value) => void (own = own.with({ [String(key)]: String(value) })),
    resolve: (text) => own.resolveKnown(String(text)),
  });
}

/** The names of all methods and classes that a script can reach from these objects. */
export function methodNames(objects: readonly JavaObject[], environment: ValueEnvironment): Set<string> {
  const file = { uri: "file:///", type: "", origin: "", parentOrigin: "", addedAt: new Date() };
  const all = [
    ...objects,
    javaString(""),
    rowObject({ fields: [], values: [] }, environment),
    fileObject(file),
  ];
  const kinds = new Set<string>();
  for (const { methods, members = {} } of all) {
    const kind = Object.keys(methods).join();
    const getters = kinds.has(kind) ? [] : Object.keys(methods).filter((name) => name.startsWith("get"));
    const answers = getters.map((name) => methods[name].length === 0 && methods[name]());
    all.push(...[...Object.values(members), ...answers].filter((each) => each instanceof JavaObject));
    kinds.add(kind);
  }
  return new Set(all.flatMap(({ methods, members }) => Object.keys({ ...methods, ...members })));
}
