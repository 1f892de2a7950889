import { namedBy, oneForOne, reading } from "../../../engine/passage";
import type { ConfigureContext, RunContext, Transform } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import { quotedForWeb } from "../../../formats/json/json-tree";
import type { XmlElement } from "../../../pipeline/xml";
import { appendFields, type Field, requireField } from "../../../values/field";
import { inHashOrder } from "../../../values/java-hash";
import { doubleText } from "../../../values/java-numbers";
import type { Row } from "../../../values/value";
import { fillingOnlyAField, withOwnSettings } from "../../hop-only/stand-ins";
import { intOr, textOr, textOrNull, columnFields, writingFiles } from "../../options/settings";
import { writingStep } from "../../steps/row-by-row";
import { dotted, FileNames, partsOf } from "../output-files";
import { jsonFileWriter } from "./json-files";
import { jsonFormatter, type JsonSpelling } from "./json-values";

const operationOf = (settings: XmlElement): string => textOr(settings, "operation_type", "writetofile");
const fillsField = (settings: XmlElement): boolean => operationOf(settings) !== "writetofile";
const writesFile = (settings: XmlElement): boolean => operationOf(settings) !== "outputvalue";

const END = "]}";

/** That of the library json-simple. */
const SPELLING: JsonSpelling = {
  text: quotedForWeb,
  number: (value) => (Number.isFinite(value) ? doubleText(value) : "null"),
};

export const jsonOutput: Transform = {
  ids: ["JsonOutput"],
  label: "JSON output",
  family: "output",
  exchanges: (settings) =>
    writesFile(settings) ? writingFiles(columnFields(settings, "fields/field", "element", "name")) : {},
  opensListedFiles: (settings, hasRows) => hasRows || !settings.flag("doNotOpenNewFileInit"),
  nature: (settings) => (writesFile(settings) ? "writer" : "pure"),
  passes(step) {
    if (!fillsField(step.settings)) return oneForOne(step);
    return [{ ...reading(step, namedBy(step, "fields/field/name"), true), match: "unknown", decidedBy: [] }];
  },
  onHop: {
    confined: fillingOnlyAField,
    held: (settings, file) =>
      fillsField(settings)
        ? withOwnSettings(settings, { operation_type: "outputvalue", fileName: file })
        : undefined,
  },
  configure(settings, context) {
    const resolved = (path: string, whenAbsent: string): string =>
      context.variables.resolve(textOr(settings, path, whenAbsent));
    const valueName = fillsField(settings) ? resolved("outputValue", "outputValue") : undefined;
    if (valueName === "") throw new InspectorError('The setting "Output value" is empty.');
    const start = `{${SPELLING.text(resolved("jsonBloc", "data"))}:[`;
    const blockRows = intOr(resolved("nrRowsInBloc", "0"), 0);
    const names = writesFile(settings) ? fileNames(settings, context) : undefined;
    const writeFile =
      names &&
      jsonFileWriter(settings, context, {
        names,
        appends: settings.flag("fileAppended"),
        createsFolder: settings.flag("createParentFolder"),
      });
    const opensWithoutRows = !settings.flag("doNotOpenNewFileInit");

    return {
      effects: { writes: names?.resources() },
      open({ inputFields }) {
        const objectOf = objectFormatter(settings, context, inputFields);

        function newBlock({ output, count: countLines }: RunContext): Block {
          let [value, count, last]: [string, number, Row] = ["", 0, []];
          return {
            add(rows) {
              const piece = (count === 0 ? start : ",") + rows.map(objectOf).join(",");
              [count, last] = [count + rows.length, rows[rows.length - 1]];
              if (valueName) value += piece;
              else for (const row of rows) output.put(row);
              return piece;
            },
            end() {
              countLines("Output", valueName ? 1 : count);
              // A block that the end of the input closes has no row to go with.
              if (valueName)
                output.put([...(count === blockRows ? last : last.map(() => null)), value + END]);
            },
          };
        }

        async function run(running: RunContext): Promise<void> {
          if (running.held || !writeFile) return fillBlocks(running, blockRows, newBlock);
          let part = 0;
          for await (const batches of partsOf(running.input, blockRows)) {
            await writeFile(running, part++, piecesOf(newBlock(running), batches));
            if (running.output.full) await running.output.flush();
          }
          if (part === 0 && opensWithoutRows) await writeFile(running, 0, []);
        }

        if (!valueName) return writingStep(inputFields, run);
        return { fields: appendFields(inputFields, [{ name: valueName, type: "String" }]), run };
      },
    };
  },
};

/** The rows of one document. */
interface Block {
  /** Gives their text. */
  add(rows: readonly Row[]): string;
  end(): void;
}

async function* piecesOf(block: Block, batches: AsyncIterable<readonly Row[]>): AsyncGenerator<string> {
  for await (const rows of batches) yield block.add(rows);
  yield END;
  block.end();
}

/** Without a file there is nothing to wait for, and a block is often a single row. */
async function fillBlocks(
  run: RunContext,
  blockRows: number,
  newBlock: (run: RunContext) => Block,
): Promise<void> {
  let block: Block | undefined;
  let count = 0;
  await run.input.forEach((row) => {
    (block ??= newBlock(run)).add([row]);
    if (++count !== blockRows) return;
    block.end();
    [block, count] = [undefined, 0];
  });
  block?.end();
}

/** The members stand in the order of Java's HashMap. Of two with one name, the later gives the value. */
function objectFormatter(
  settings: XmlElement,
  { variables, environment }: ConfigureContext,
  fields: readonly Field[],
): (row: Row) => string {
  const positions = new Map(
    settings.children("fields/field").map((field) => {
      const name = textOrNull(field.child("element"), environment);
      const position = requireField(fields, textOr(field, "name", ""));
      return [name === undefined ? null : variables.resolve(name), position];
    }),
  );
  const members = inHashOrder([...positions.keys()]).map((name) => {
    const [label, position] = [`${SPELLING.text(String(name))}:`, positions.get(name) ?? 0];
    const jsonOf = jsonFormatter(fields[position], environment, SPELLING);
    return (row: Row) => label + (jsonOf(row[position]) ?? "null");
  });
  return (row) => `{${members.map((member) => member(row)).join(",")}}`;
}

function fileNames(settings: XmlElement, context: ConfigureContext): FileNames {
  const when = (flag: string, text: string): string => (settings.flag(flag) ? text : "");
  const mask =
    when("specifyingFormat", textOr(settings, "dateTimeFormat", "")) ||
    when("dateInFilename", "_yyyyMMdd") + when("timeInFilename", "_HHmmss");
  // A variable counts as a positive number here, whatever its value.
  const isNumbered = intOr(textOr(settings, "nrRowsInBloc", "0"), 1) > 0;
  return new FileNames(context, settings.text("fileName"), ({ copy, part, time }) =>
    settings.flag("fileAsCommand")
      ? ""
      : time(mask) +
        when("transformNrInFilename", `_${copy}`) +
        when("partNrInFilename", "_null") +
        (isNumbered ? `_${part}` : "") +
        dotted(context.variables.resolve(settings.text("extension"))) +
        (settings.text("fileCompression") === "GZip" ? ".gz" : ""),
  );
}
