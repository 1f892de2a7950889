import { fromNothing, namedBy, reading } from "../../../engine/passage";
import type { ConfigureContext, RunContext, Transform } from "../../../engine/transform";
import { inContext, InspectorError, Refusal } from "../../../errors";
import { charsetNamed } from "../../../formats/charset";
import { xmlEvents } from "../../../formats/xml/xml-events";
import { xmlFileText } from "../../../formats/xml/xml-text";
import type { XmlElement } from "../../../pipeline/xml";
import { appendFields, type Field, indexOfField } from "../../../values/field";
import type { Row } from "../../../values/value";
import { parseCount, textOr } from "../../options/settings";
import { fieldText, pathInField } from "../files/named-files";
import { EventRows, readEventColumns } from "./event-rows";

const NO_ROWS = "No row came, on which Hop fails.";
/** Hop's parser ends a text at the end of its buffer, once it has this many characters of it. */
const SHORTEST_PIECE = 64;
/** These first characters fit into one buffer of 4,000 bytes. */
const SAFE_START = 1300;

export const xmlInputStream: Transform = {
  ids: ["XMLInputStream"],
  label: "XML input stream (StAX)",
  family: "input",
  opensListedFiles: () => true,
  nature: (settings) => (settings.flag("sourceFromInput") ? "pure" : "reader"),
  passes: (step) =>
    step.mainSources.length === 0
      ? fromNothing(step)
      : [
          reading(
            step,
            namedBy(step, step.settings.flag("sourceFromInput") ? "sourceFieldName" : "filename"),
            true,
          ),
        ],
  configure(settings, context) {
    const resolved = (tag: string, whenAbsent = ""): string =>
      context.variables.resolve(textOr(settings, tag, whenAbsent));
    const [fromField, showsName] = [settings.flag("sourceFromInput"), settings.flag("includeFilenameField")];
    const columns = readEventColumns(settings, context);
    const [skipped, limit] = ["nrRowsToSkip", "rowLimit"].map(
      (tag) => parseCount(resolved(tag), context.environment) ?? 0,
    );
    const given = resolved("encoding", "UTF-8");
    const encoding = (own: string): string => (given ? charsetNamed(given).name : own);
    if (fromField && showsName) throw new InspectorError("XML from a field has no file name to include.");
    const hasOwnFile = !fromField && !context.hasInput;
    if (hasOwnFile && !settings.text("filename"))
      throw new InspectorError('The setting "Filename" is empty.');
    const ownPath = hasOwnFile ? context.resolvePath(textOr(settings, "filename", "")) : undefined;

    /** False once the limit is reached. */
    async function read(
      pieces: AsyncIterable<string> | string[],
      name: string | null,
      row: Row,
      { output, count, note }: RunContext,
    ): Promise<boolean> {
      const rows = new EventRows(settings, columns, name, (values, number) => {
        if (number > skipped) output.put([...row, ...values]);
      });
      try {
        for await (const events of xmlEvents(pieces)) {
          for (const event of events) {
            count("Input");
            if ("text" in event && event.text.length >= SHORTEST_PIECE && event.end >= SAFE_START)
              note("Hop may cut a long text into several rows, where its buffer ends. Here each is one row.");
            if (rows.add(event) && limit > 0 && rows.count >= limit) return false;
            if (output.full) await output.flush();
          }
        }
      } catch (error) {
        throw name !== null && error instanceof InspectorError && !error.message.includes(name)
          ? inContext(name, error)
          : error;
      }
      return true;
    }

    return {
      effects: {
        reads: () => (ownPath ? [{ kind: "file", name: ownPath, isRequired: true }] : []),
        fileDetails: showsName ? ["path"] : [],
      },
      open({ inputFields }) {
        const fields = appendFields(
          inputFields,
          columns.map(({ field }) => field),
        );
        if (ownPath) {
          const name = showsName ? resolved("filename") : ownPath;
          return {
            fields,
            run: async (run) => void (await read(xmlFileText(ownPath, encoding), name, [], run)),
          };
        }
        const textIn = sourceField(settings, context, inputFields);
        async function readTexts(run: RunContext): Promise<void> {
          let hasRows = false;
          for await (const rows of run.input) {
            hasRows = true;
            for (const row of rows) {
              const xml = textIn(row);
              if (xml === null) throw new InspectorError("The field with the XML is null.");
              if (!(await read([xml], null, row, run))) return;
            }
          }
          if (!hasRows) throw new InspectorError(NO_ROWS);
        }
        async function readFiles(run: RunContext): Promise<void> {
          const names: (string | null)[] = [];
          // Of the rows that name one file, Hop keeps the last.
          const rows = new Map<string | null, Row>();
          await run.input.forEach((row) => {
            names.push(textIn(row));
            rows.set(textIn(row), row);
          });
          if (names.length === 0) throw new InspectorError(NO_ROWS);
          for (const name of names)
            if (
              !(await read(
                xmlFileText(pathInField(name, context), encoding),
                name,
                rows.get(name) ?? [],
                run,
              ))
            )
              return;
        }
        return { fields, run: fromField ? readTexts : readFiles };
      },
    };
  },
};

function sourceField(
  settings: XmlElement,
  context: ConfigureContext,
  fields: readonly Field[],
): (row: Row) => string | null {
  if (settings.flag("sourceFromInput"))
    return fieldText(fields, settings.text("sourceFieldName"), "Source field name", context);
  const name = context.variables.resolve(textOr(settings, "filename", ""));
  if (indexOfField(fields, name) < 0)
    throw new Refusal(
      `With a hop into it, "Filename" must name a field, and "${name}" is none. Hop would misplace the values.`,
    );
  return fieldText(fields, name, "Filename", context);
}
