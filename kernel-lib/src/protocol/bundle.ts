import { cellText } from "../values/cell-text";
import { decodeRow } from "../values/wire";
import { groupingLabel } from "./chart";
import { criteriaLabel, criteriaOf } from "./criteria";
import { graphLines, type PipelineGraph } from "./graph";
import { graphSvg } from "./graph-picture";
import { countLabel, countText, layerLabel, statusLabel, statusNotes } from "./labels";
import { layerColours } from "./layer-colours";
import { escapeHtml, htmlTable, inertBlock, paragraph, pictures } from "./markup";
import { PIPELINE_MIME_TYPE, type SavedPipeline } from "./pipeline-panel";
import { accountText, isNumeric, printable, resultText, shownRowCount, viewNotes } from "./plain-text";
import { type LayerSnapshot, type MimeBundle, RESULT_MIME_TYPE, type SavedResult } from "./result";
import { staticMap } from "./static-map";

const TABLE_ROWS = 100;
const TABLE_CELLS = 2000;
const BAR_LENGTH = 20;

/** A result for the widget, for HTML export, and for terminals. */
export function resultBundle(result: SavedResult): MimeBundle {
  const { graph, layers } = result;
  const text = { "text/plain": resultText(result) + (graph ? `\n\n${graphText(graph)}` : "") };
  if (layers.length === 0 && !graph) return text;
  const drawn = pictures(graph ? graphSvg(graph, result.pipeline) : "", staticMap(layers));
  return { [RESULT_MIME_TYPE]: result, "text/html": resultHtml(result), ...text, ...drawn };
}

/** A pipeline for the widget, for HTML export, and for terminals. */
export function pipelineBundle(saved: SavedPipeline): MimeBundle {
  const { pipeline, graph } = saved;
  return {
    [PIPELINE_MIME_TYPE]: saved,
    "text/html": inertBlock(paragraph(`<b>${escapeHtml(pipeline)}</b>`)),
    ...pictures(graphSvg(graph, pipeline)),
    "text/plain": `${printable(pipeline)}\n${graphText(graph)}`,
  };
}

function graphText(graph: PipelineGraph): string {
  return graphLines(graph)
    .map((line) => `  ${printable(line)}`)
    .join("\n");
}

function resultHtml({ pipeline, status, layers, account }: SavedResult): string {
  const sentences = [...(status.error ? [status.error] : []), ...statusNotes(status)];
  const heading = paragraph(
    `<b>${escapeHtml(pipeline)}</b> · ${escapeHtml(statusLabel(status))}${lines(sentences)}`,
  );
  const colours = layerColours(layers);
  const told = account
    ? `<pre style="white-space:pre-wrap">${escapeHtml(account.map(accountText).join("\n"))}</pre>`
    : "";
  return inertBlock(
    told + heading + layers.map((layer, index) => layerHtml(layer, colours[index], layers.length)).join(""),
  );
}

function layerHtml(layer: LayerSnapshot, colour: string, layerCount: number): string {
  const { info, rows } = layer;
  const { fields, timeZone } = info;
  const rowCount = shownRowCount(layer);
  const shown = rows.slice(
    0,
    Math.min(TABLE_ROWS, Math.ceil(TABLE_CELLS / layerCount / Math.max(1, fields.length))),
  );
  const onMap = info.geometryFields.length > 0 ? `, and the map the first ${countText(rows.length)}` : "";
  const extent =
    rows.length === 0
      ? "No rows are saved in the notebook."
      : `The table shows the first ${shown.length} of ${countLabel(rowCount)}${onMap}.`;
  const partial = shown.length < rowCount ? [extent] : [];
  const swatch = `<span style="color:${colour}">■</span>`;
  return (
    paragraph(
      `${swatch} ${escapeHtml(layerLabel(info))}${lines([...info.notes, ...viewNotes(layer), ...partial])}`,
    ) +
    htmlTable(
      fields.map(({ name, type }) =>
        type === "Date" || type === "Timestamp" ? `${name} (${timeZone})` : name,
      ),
      shown.map((row) => decodeRow(row, fields).map((value) => cellText(value, timeZone))),
      fields.map(isNumeric),
    ) +
    chartHtml(layer)
  );
}

/** The chart's figures, each with a bar of text. */
function chartHtml({ chart, info: { fields } }: LayerSnapshot): string {
  if (!chart?.shown) return "";
  const { grouping, shown } = chart;
  const groups = shown.groups.slice(0, TABLE_ROWS);
  const sizes = groups.map(({ count, sum }) => Math.abs(grouping.sum === undefined ? count : Number(sum)));
  const largest = Math.max(...sizes.filter(Number.isFinite));
  const sums = grouping.sum === undefined ? [] : [`sum of ${fields[grouping.sum].name}`];
  const rows = groups.map(({ labels, count, sum }, index) => [
    ...[...labels, countText(count), ...sums.map(() => sum)],
    "█".repeat(Math.min(BAR_LENGTH, Math.round((BAR_LENGTH * sizes[index]) / largest) || 0)),
  ]);
  const remarks = [
    criteriaLabel(criteriaOf({ ...shown.view, sort: [] }), fields),
    groups.length < shown.total && `${groups.length} of ${countLabel(shown.total, "group")}`,
  ];
  const by = grouping.by.map((field) => fields[field].name);
  return (
    paragraph(escapeHtml([groupingLabel(grouping, fields), ...remarks].filter(Boolean).join(" · "))) +
    htmlTable([...by, "rows", ...sums, ""], rows, [...by.map(() => false), true, ...sums.map(() => true)])
  );
}

function lines(sentences: readonly string[]): string {
  return sentences.map((sentence) => `<div>${escapeHtml(sentence)}</div>`).join("");
}
