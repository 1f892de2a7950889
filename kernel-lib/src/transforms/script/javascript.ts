import { mapValues } from "../../collections";
import { each } from "../../engine/presentation";
import type { ConfigureContext, OpenContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { xmlSettings } from "../../pipeline/secrets";
import type { XmlElement } from "../../pipeline/xml";
import {
  type Field,
  indexOfField,
  newField,
  requireField,
  type ValueEnvironment,
  valueTypeNamed,
} from "../../values/field";
import { hopDoes } from "../../values/releases";
import { retyped, uniquelyNamed } from "../options/added-fields";
import { size, withoutBlanks } from "../options/field-definition";
import { requireText, textOr } from "../options/settings";
import { runsCode } from "./code-nature";
import { ScriptHost } from "./script-host";
import { planScripts, type Tab } from "./script-plan";
import { type Result, runScripts } from "./script-run";

/** By Hop's number for a tab's type. */
const ROLES = ["row", "start", "end"] as const;

export const javascript: Transform = {
  ids: ["ScriptValueMod"],
  label: "JavaScript",
  family: "script",
  shows: { Script: each("jsScripts/jsScript", "{jsScript_script}") },
  nature: runsCode,
  passes({ settings, mainSources }) {
    const addsRows = settings
      .children("jsScripts/jsScript")
      .some((tab) => tab.text("jsScript_script")?.includes("putRow"));
    return [{ sources: mainSources, match: addsRows ? "unknown" : "order", makes: "anything" }];
  },
  setsVariables: (settings) =>
    xmlSettings(settings).some(([, text]) => text.includes("setVariable")) ? "any" : [],
  configure(settings, context) {
    const tabs = settings.children("jsScripts/jsScript").map((tab) => ({
      name: textOr(tab, "jsScript_name", ""),
      text: textOr(tab, "jsScript_script", ""),
      role: ROLES[tab.integer("jsScript_type", 0)] as Tab["role"],
    }));
    const rowScript = tabs.findLast(({ role }) => role === "row");
    if (!rowScript) throw new InspectorError("None of its scripts is the transform script.");
    const hosts: ScriptHost[] = [];
    return {
      effects: { varies: () => hosts.find(({ variation }) => variation)?.variation },
      open: (opening) => open(settings, tabs, rowScript, context, opening, hosts),
    };
  },
};

async function open(
  settings: XmlElement,
  tabs: readonly Tab[],
  rowScript: Tab,
  context: ConfigureContext,
  { inputFields, handlesErrors }: OpenContext,
  hosts: ScriptHost[],
): Promise<Step> {
  const { fields, results } = readResults(settings, inputFields, context.environment);
  const host = new ScriptHost(context, { input: inputFields, output: fields });
  hosts.push(host);
  const methods = mapValues(host.methods, (all) => Object.keys(all));
  // Hop makes variables only of the fields whose names occur somewhere in the transform script's text.
  const bound = inputFields.flatMap((field, index) =>
    rowScript.text.includes(field.name) ||
    (results.some((result) => result.index === index) && hopDoes(context.environment, "keepsReplacedFields"))
      ? { field, index }
      : [],
  );
  const plan = await planScripts(
    tabs,
    bound.map(({ field }) => field),
    methods,
    context.environment,
  );
  return {
    fields,
    run: (running) => runScripts({ plan, host, methods, bound, results, handlesErrors, context }, running),
  };
}

function readResults(
  settings: XmlElement,
  inputFields: readonly Field[],
  environment: ValueEnvironment,
): { fields: Field[]; results: Result[] } {
  const fields = [...inputFields];
  const results = settings.children("fields/field").map((line) => {
    const [variable, rename] = [requireText(line, "name", "Fieldname"), line.text("rename")];
    const type = valueTypeNamed(line.text("type"));
    if (!type) throw new InspectorError(`The field "${variable}" has no type.`);
    const sizes = { length: size(line.integer("length", 0)), precision: size(line.integer("precision", 0)) };
    if (!line.flag("replace")) {
      const field = withoutBlanks({ ...newField(rename ?? variable, type, environment), ...sizes });
      return { variable, field, index: fields.push(uniquelyNamed(field, fields)) - 1 };
    }
    const index = requireField(
      inputFields,
      rename && indexOfField(inputFields, variable) < 0 ? rename : variable,
    );
    fields[index] = withoutBlanks({ ...retyped(fields[index], type), ...sizes, origin: undefined });
    return { variable, field: fields[index], index };
  });
  return { fields, results };
}
