import { each } from "../../../engine/presentation";
import { InspectorError } from "../../../errors";
import { readProperties } from "../../../formats/property-files";
import { readWholeFile } from "../../../formats/vfs/files";
import { textOrNull } from "../../../transforms/options/settings";
import type { Action } from "../../action";

const LEVELS: Readonly<Record<string, number>> = {
  CURRENT_WORKFLOW: 1,
  PARENT_WORKFLOW: 2,
  ROOT_WORKFLOW: Infinity,
  JVM: Infinity,
};

interface Assignment {
  readonly name: string;
  readonly value: string | undefined;
  readonly type: string;
}

export const setVariables: Action = {
  ids: ["SET_VARIABLES"],
  label: "Set variables",
  family: "fields",
  shows: { Variables: each("fields/field", "{variable_name} = {variable_value}") },
  nature: "reader",
  async configure(settings, { variables, scope, environment, resolvePath }) {
    const fileSetting = variables.resolve(settings.text("filename"));
    const file = fileSetting ? resolvePath(fileSetting) : undefined;
    const listed = settings.children("fields/field").map((line) => ({
      name: line.text("variable_name") ?? "",
      value: textOrNull(line.child("variable_value"), environment),
      type: line.text("variable_type") ?? "JVM",
    }));

    /** Each sees those before it. */
    function resolved(assignments: readonly Assignment[]): Assignment[] {
      if (!settings.flag("replacevars", true)) return [...assignments];
      let known = variables;
      return assignments.map(({ name: nameText, value: text, type }) => {
        const [name, value] = [known.resolveKnown(nameText), text && known.resolveKnown(text)];
        if (value !== undefined) known = known.with({ [name]: value });
        return { name, value, type };
      });
    }

    // An earlier action may make the file.
    const known = file ? await propertiesIn(file).catch(() => []) : [];
    return {
      effects: file
        ? {
            reads: [{ kind: "file", name: file }],
            sets: "any",
            maySet: [...[...known].map(([name]) => name), ...listed.map(({ name }) => name)],
          }
        : { sets: resolved(listed).map(({ name, value, type }) => [name, value, LEVELS[type] ?? 0]) },
      async run(result) {
        const properties = file ? await propertiesIn(file) : [];
        const type = settings.text("file_variable_type") ?? "CURRENT_WORKFLOW";
        const ofFile = [...properties].map(([name, value]) => ({ name, value: value ?? "", type }));
        for (const { name, value, type } of resolved([...ofFile, ...listed])) {
          scope.set(name, value, LEVELS[type] ?? 0);
          if (type === "JVM") scope.setProperty(name, value);
          if (type === "PARENT_WORKFLOW" && !scope.parent)
            throw new InspectorError(`It sets ${name} in the parent workflow, and there is none.`);
        }
        result.end(true);
      },
    };
  },
};

async function propertiesIn(file: string): ReturnType<typeof readProperties> {
  return readProperties((await readWholeFile(file)).toString());
}
