import { countLabel, countText } from "../../../protocol/labels";
import { selectedSources } from "../../../transforms/fields/select-values";
import { groupPositions } from "../../../transforms/geo/processing/options";
import { textOr } from "../../../transforms/options/settings";
import { groupNames } from "../../../transforms/rows/grouping/options";
import { readRanges } from "../../../transforms/rows/sample-rows";
import { requireField } from "../../../values/fields";
import { totalCount } from "../flow";
import { Inlet } from "../inlet";
import {
  byName,
  lenders,
  type Passage,
  type PassageReader,
  placedAt,
  type StepFacts,
  unchanged,
  type Visit,
} from "../passage";

export const oneForOne: PassageReader = ({ mainSources }) => [{ sources: mainSources, match: "order" }];

/** It may reject a row once for each check that fails. */
export const validator: PassageReader = (step) => [unchanged(step), lenders(step)];

export const selectValues: PassageReader = ({ settings, mainSources, inputFields }) => {
  const selected = selectedSources(settings, inputFields);
  const columns = inputFields.map((_, position) =>
    selected.includes(position) ? selected.indexOf(position) : undefined,
  );
  return [{ sources: mainSources, match: "order", columns }];
};

export const script: PassageReader = ({ settings, mainSources }) => {
  const addsRows = settings
    .children("jsScripts/jsScript")
    .some((part) => part.text("jsScript_script")?.includes("putRow"));
  return [{ sources: mainSources, match: addsRows ? "unknown" : "order" }];
};

/** Append and Sorted merge. */
export const merged: PassageReader = ({ sources, fieldsFrom }) => [
  { sources, match: "values", columns: placedAt(fieldsFrom(sources[0])) },
];

/** For a transform that drops rows whatever their values are. */
function dropping(step: StepFacts, why: (visit: Visit) => string | false, kept?: string): Passage[] {
  const explain = (visit: Visit): { text: string } | undefined => {
    const text = !visit.exit && why(visit);
    return text ? { text } : undefined;
  };
  return [{ ...unchanged(step), kept, explainer: { explain } }];
}

export const sampleRows: PassageReader = (step) => {
  const lines = step.context.variables.resolve(textOr(step.settings, "linesrange", ""));
  const ranges = readRanges(lines.split(","));
  return dropping(
    step,
    ({ line }) =>
      !ranges.some(({ first, last }) => first <= line && line <= last) &&
      `It is row ${countText(line)} here, and the sample takes only the lines ${lines}.`,
    ranges.map(({ first, last }) => `line BETWEEN ${first} AND ${last}`).join(" OR ") || undefined,
  );
};

export const reservoirSampling: PassageReader = (step) => {
  const { flow, name, mainSources } = step;
  const drawn = totalCount(flow.outputs(name));
  const { count } = Inlet.into(flow, name, mainSources);
  return dropping(
    step,
    () => `It was not drawn for the random sample of ${countText(drawn)} in ${countLabel(count)}.`,
  );
};

export const blocking: PassageReader = (step) =>
  step.settings.flag("pass_all_rows")
    ? oneForOne(step)
    : dropping(
        step,
        () => 'Only the last row is passed on, because "Pass all rows?" is off.',
        "line = max(line) OVER (PARTITION BY copy)",
      );

export const detectEmptyStream: PassageReader = (step) =>
  dropping(step, () => "This transform passes on no row that it gets.");

export const cloneRow: PassageReader = (step) => [
  { ...unchanged(step), multiplies: (_, count) => `It gets ${countLabel(count - 1, "clone")}.` },
];

export const splitToRows: PassageReader = (step) => {
  const { settings, context, inputFields } = step;
  const position = requireField(inputFields, context.variables.resolve(textOr(settings, "splitfield", "")));
  return [
    {
      ...unchanged(step),
      multiplies: (row, count) =>
        `${step.flow.words.at(inputFields, [position], row)} is split into ${countLabel(count)}.`,
    },
  ];
};

export const normaliser: PassageReader = (step) => [
  {
    ...unchanged(step),
    columns: byName(step.inputFields, step.outputFields),
    multiplies: (_, count) => `Its fields are normalised into ${countLabel(count)}.`,
  },
];

function grouped(
  { mainSources, inputFields, outputFields }: StepFacts,
  positions: readonly number[],
): Passage[] {
  const columns = byName(inputFields, outputFields).map((to, from) =>
    positions.includes(from) ? to : undefined,
  );
  return [{ sources: mainSources, match: "group", columns }];
}

export const groups: PassageReader = (step) =>
  grouped(
    step,
    groupNames(step.settings).map((name) => requireField(step.inputFields, name)),
  );

export const groupBy: PassageReader = (step) =>
  step.settings.flag("all_rows") ? oneForOne(step) : groups(step);

export const layerAggregate: PassageReader = (step) =>
  grouped(step, groupPositions(step.settings, step.inputFields));

export const flattener: PassageReader = (step) => grouped(step, []);
