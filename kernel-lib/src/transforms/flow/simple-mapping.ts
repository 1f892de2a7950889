import type { Rename } from "../../engine/exchange";
import { opaque } from "../../engine/passage";
import { type Child, mayWriteSince, type Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { ChildCall } from "../../pipeline/children";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, indexOfField } from "../../values/field";
import { dummy } from "./dummy";

export const RUNS_CHILD = mayWriteSince("it runs another pipeline or workflow");

export const simpleMapping: Transform = {
  ids: ["SimpleMapping"],
  label: "Simple mapping (sub-pipeline)",
  family: "pipeline",
  exchanges: (settings) => ({ child: renamesOf(settings) }),
  shows: { Pipeline: "filename" },
  nature: RUNS_CHILD,
  child: mappingCall,
  passes(step) {
    const names = renamed(step.inputFields, readRenames(step.settings, "mappings/input/mapping")).map(
      ({ name }) => name,
    );
    return [{ ...opaque(step)[0], handing: { names, entry: "MappingInput", exit: "MappingOutput" } }];
  },
  configure(settings, context) {
    const child = context.configureChild();
    const [entry, exit] = [onlyTransform(child, "MappingInput"), onlyTransform(child, "MappingOutput")];
    const { renamesOnEntry: onEntry, renamesOnExit: onExit } = renamesOf(settings);
    return {
      effects: child.effects,
      async open({ inputFields, openChild }) {
        const step = await openChild({ entry, entryFields: renamed(inputFields, onEntry), exit });
        return { ...step, fields: renamed(step.fields, onExit) };
      },
    };
  },
};

export const mappingOutput: Transform = {
  ...dummy,
  ids: ["MappingOutput"],
  label: "Mapping output",
  endsMapping: true,
};

export function mappingCall(settings: XmlElement): ChildCall {
  return {
    file: settings.text("filename"),
    runConfiguration: settings.text("runConfiguration"),
    handed: settings.children("mappings/parameters/variablemapping"),
    inheritsVariables: settings.child("mappings/parameters")?.flag("inherit_all_vars"),
  };
}

function onlyTransform({ file, transforms }: Child, type: string): string {
  const found = transforms.filter((transform) => transform.type.toLowerCase() === type.toLowerCase());
  if (found.length === 1) return found[0].name;
  throw new InspectorError(`${file} must run exactly one ${type}, in one copy, and it runs ${found.length}.`);
}

function renamesOf(settings: XmlElement): { renamesOnEntry: Rename[]; renamesOnExit: Rename[] } {
  const onEntry = readRenames(settings, "mappings/input/mapping");
  const renamesBack = settings.flag("mappings/input/mapping/rename_on_output");
  const onExit = [
    ...(renamesBack ? onEntry.map(([from, to]): Rename => [to, from]) : []),
    ...readRenames(settings, "mappings/output/mapping"),
  ];
  return { renamesOnEntry: onEntry, renamesOnExit: onExit };
}

function readRenames(settings: XmlElement, path: string): Rename[] {
  return settings
    .children(`${path}/connector`)
    .map((connector) => [connector.text("parent") ?? "", connector.text("child") ?? ""]);
}

/** One after the other. A name means the field that had it at first, as long as it still does; so names can swap. */
function renamed(original: readonly Field[], renames: readonly Rename[]): Field[] {
  const fields = [...original];
  for (const [from, name] of renames) {
    const first = indexOfField(original, from);
    const index = first >= 0 && fields[first] === original[first] ? first : indexOfField(fields, from);
    if (index >= 0) fields[index] = { ...fields[index], name };
  }
  return fields;
}
