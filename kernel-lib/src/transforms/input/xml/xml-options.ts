import type { ConfigureContext } from "../../../engine/transform";
import { InspectorError, Refusal } from "../../../errors";
import { charsetNamed } from "../../../formats/charset";
import type { XmlElement } from "../../../pipeline/xml";
import { converter } from "../../../values/convert";
import type { Field, TrimType } from "../../../values/field";
import { hopDoes, type HopRelease } from "../../../values/releases";
import type { Value } from "../../../values/value";
import { asTextField, readField, withoutBlanks } from "../../options/field-definition";
import { SourceColumns } from "../files/source-columns";

export interface XmlColumn {
  readonly field: Field;
  readonly xpath: string;
  /** "Single node": the markup instead of the text. */
  readonly takesMarkup: boolean;
  readonly trim?: TrimType;
  readonly repeats: boolean;
  convert(text: string): Value;
}

export interface XmlOptions {
  readonly loop: string;
  /** The names from the root down to the elements that are dropped once their rows are out. */
  readonly prune?: readonly string[];
  readonly columns: readonly XmlColumn[];
  readonly source: SourceColumns;
  readonly encoding: string;
  readonly namespaceAware: boolean;
  readonly keepsComments: boolean;
  readonly usesTokens: boolean;
  readonly ignoresEmptyFiles: boolean;
  readonly limit: number;
  readonly release: HopRelease;
}

/** Stands for the value of an earlier field. */
export const TOKEN = /@_([^-]*)-/;

export function readXmlOptions(settings: XmlElement, context: ConfigureContext): XmlOptions {
  const fromField = settings.flag("IsInFields");
  if (settings.flag("validating")) throw new Refusal('"Validate XML" is not supported.');
  const [loop, prune] = ["loopxpath", "prunePath"].map((tag) => {
    const path = context.variables.resolve(settings.text(tag));
    return path?.trim() ? path.replace(/^(?!\/)/, "/") : undefined;
  });
  if (!loop) throw new InspectorError('The setting "Loop XPath" is empty.');
  const columns = settings.children("fields/field").map((element) => readColumn(element, context));
  const usesTokens = settings.flag("usetoken");
  for (const { xpath } of usesTokens ? columns : []) checkToken(xpath, columns);
  return {
    loop,
    prune: fromField ? undefined : prune?.split("/").slice(1),
    columns,
    source: new SourceColumns(settings, context, { neverHidden: true, size: "zero" }),
    encoding: charsetNamed(settings.text("encoding")).name,
    namespaceAware: settings.flag("namespaceaware"),
    keepsComments: !settings.flag("ignorecomments"),
    usesTokens,
    ignoresEmptyFiles: settings.flag("IsIgnoreEmptyFile"),
    release: context.environment,
    limit: settings.integer("limit", 0),
  };
}

function readColumn(element: XmlElement, { variables, environment }: ConfigureContext): XmlColumn {
  const given = readField(element, -1);
  const field = withoutBlanks({ ...given, name: variables.resolve(given.name), trim: undefined });
  const xpath = variables.resolve(element.text("xpath") ?? "");
  const attribute = xpath.replace(/(?<=^|\/)(?!@)(?=[^/]*$)/, "@");
  const kind = element.text("element_type") ?? "";
  const isAttribute =
    kind === "Attribute" ||
    (/^attribute?$/i.test(kind) && attribute !== xpath && hopDoes(environment, "oldXmlAttribute")) ||
    (/^(at?tribut[eo]?|属性|어트리뷰트)$/i.test(kind) &&
      attribute !== xpath &&
      hopDoes(environment, "translatedAttribute"));
  return {
    field,
    xpath: isAttribute ? attribute : xpath,
    takesMarkup: (element.text("result_type") ?? "valueof") !== "valueof",
    trim: given.trim,
    repeats: element.flag("repeat", !element.text("repeat") && hopDoes(environment, "absentRepeatsInXml")),
    convert: converter(asTextField(field), field, environment),
  };
}

function checkToken(xpath: string, columns: readonly XmlColumn[]): void {
  const token = TOKEN.exec(xpath);
  if (!token) return;
  if (/-.+-/s.test(xpath.slice(token.index + token[0].length))) {
    throw new Refusal(`Two more "-" after the token are not supported in the XPath "${xpath}".`);
  }
  const { type = "String" } =
    columns.findLast(({ field }) => field.name.toLowerCase() === token[1].toLowerCase())?.field ?? {};
  if (type !== "String" && type !== "Integer")
    throw new Refusal(`A token for a ${type} field is not supported.`);
}
