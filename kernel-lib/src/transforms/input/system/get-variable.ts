import { Refusal, unlessFaulty } from "../../../errors";
import { Variables } from "../../../pipeline/variables";
import { converter } from "../../../values/convert";
import { valueTypeNamed } from "../../../values/field";
import { whenNeeded } from "../../faults";
import { asTextField, readField } from "../../options/field-definition";
import { columnFields } from "../../options/settings";
import { rowByRow } from "../../steps/row-by-row";
import { addingValues } from "./added-values";

export const getVariable = rowByRow({
  ids: ["GetVariable"],
  label: "Get variables",
  family: "input",
  exchanges(settings) {
    const columns = columnFields(settings, "fields/field", "variable", "name").flatMap(({ column, field }) =>
      Variables.namesIn(column).map((name) => ({ column: name, field })),
    );
    return { reads: { from: "variables", columns } };
  },
  nature: "pure",
  configure(settings, context) {
    const added = settings.children("fields/field").map((element) => {
      const field = readField(element, 0);
      if (!valueTypeNamed(element.text("type")))
        throw new Refusal(`The field "${field.name}" has no type, which is not supported.`);
      const text = context.variables.resolve(element.child("variable")?.content) ?? null;
      const convert = converter(asTextField(field), field, context.environment);
      const fails = text !== null && unlessFaulty(() => convert(text)) === undefined;
      return { field, value: whenNeeded(() => convert(text)), unset: fails ? Variables.namesIn(text) : [] };
    });
    return {
      ...addingValues(added, context),
      effects: { lacksVariables: added.flatMap(({ unset }) => unset) },
    };
  },
});
