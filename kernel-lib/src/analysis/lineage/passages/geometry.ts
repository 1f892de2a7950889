import { requireSource } from "../../../engine/layouts";
import { isEmpty } from "../../../geometry/shape";
import { countLabel } from "../../../protocol/labels";
import { GeometryInput } from "../../../transforms/geo/processing/fields";
import { readPredicate } from "../../../transforms/geo/processing/spatial-predicate";
import { textOr } from "../../../transforms/options/settings";
import {
  byName,
  lenders,
  type Passage,
  type PassageReader,
  rowsFrom,
  type StepFacts,
  unchanged,
  type Visit,
} from "../passage";
import { quoted } from "../words";

export const spatialPredicate: PassageReader = (step) => {
  const { id, mode } = readPredicate(step.settings);
  const layer = secondaryName(step);
  if (mode === "BOOLEAN_COLUMN") {
    const columns = byName(step.inputFields, step.outputFields);
    return [{ sources: step.mainSources, match: "order", columns }, lenders(step)];
  }
  const keepsMatches = mode !== "KEEP_UNMATCHED";
  const text = `Its geometry ${keepsMatches ? "fails" : "meets"} the predicate ${quoted(id)} against ${layer}${keepsMatches ? "" : ", and only other rows are kept"}.`;
  return [
    {
      ...primary(step, text),
      multiplies: (_, count) => `Its geometry meets ${quoted(id)} with ${countLabel(count)} of ${layer}.`,
    },
    lenders(step),
  ];
};

export const layerOverlay: PassageReader = (step) => {
  const operation = `${quoted(textOr(step.settings, "operationId", ""))} with ${secondaryName(step)}`;
  return [
    {
      ...primary(step, `Nothing is left of its geometry after ${operation}.`),
      multiplies: (_, count) => `The overlay ${operation} cuts it into ${countLabel(count, "piece")}.`,
    },
    lenders(step),
  ];
};

/** These transforms turn a row away for two causes only: it has no geometry, or `text`. */
function primary(step: StepFacts, text: string): Passage {
  const geometry = new GeometryInput(step.inputFields, step.settings.text("primaryGeometryFieldName"));
  const explain = ({ row, exit }: Visit): { text: string } | undefined => {
    if (exit && exit.id.kind !== "TARGET") return undefined;
    const shape = geometry.exact(row);
    if (shape && !isEmpty(shape)) return { text };
    return { text: `Its geometry in ${quoted(geometry.name)} is ${shape ? "empty" : "null"}.` };
  };
  return { ...unchanged(step), explainer: { explain } };
}

function secondaryName(step: StepFacts): string {
  return rowsFrom(step, requireSource(step.sources, textOr(step.settings, "infoTransformName", "")));
}
