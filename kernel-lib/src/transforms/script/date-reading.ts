import { Refusal } from "../../errors";
import { hopDoes, type HopRelease } from "../../values/releases";
import type { ScriptValue } from "./script-values";

const TIME = String.raw`\d\d?:\d\d(?::\d\d)?`;
const MONTH =
  "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)";
const WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?";
const ZONE = String.raw`(?: (?:GMT|UTC)(?:[+-]\d{4})?(?: \([^()]*\))?)?`;

/** Forms that QuickJS reads as Hop's engine does. */
const AGREED = [
  /^\d{4}(-\d\d(-\d\d(T\d\d:\d\d(:\d\d(\.\d{3})?)?(Z|[+-]\d\d:\d\d)?)?)?)?$/,
  new RegExp(
    String.raw`^${WEEKDAY}(?:${MONTH} \d\d?,?|\d\d? ${MONTH}) \d{4}(?: ${TIME}(?: [AP]M)?${ZONE})?$`,
  ),
  new RegExp(String.raw`^${WEEKDAY}${MONTH} \d\d ${TIME} (?:GMT|UTC) \d{4}$`),
];

/** Forms that are no date to Hop's engine, such as 2024-03-30 10:00 and 30.03.2024. */
const UNREADABLE = /^\D*$|^\s*\d+\s*$|^\d{4}-\d\d?-\d\d?( [\d:.]+)?$|^\d+\.\d+\.\d+|\b[CEW]ES?T \d{4}$/;

const SLASHED = new RegExp(String.raw`^(?:(\d{4})/(\d\d?)/(\d\d?)|(\d\d?)/(\d\d?)/(\d{4}))(?: (${TIME}))?$`);

/** For `new Date(text)`: whether QuickJS may read the text, or else the constructor's numbers. */
export function readDate(text: string, release: HopRelease): ScriptValue {
  const isoDay = /^\d{4}-\d\d-(\d\d)/.exec(text);
  // QuickJS lets 31 February run over into March.
  if (isoDay && new Date(isoDay[0]).getUTCDate() !== Number(isoDay[1])) return false;
  if (/^[\d-]+T[\d:.]+$/.test(text) && hopDoes(release, "oldScripts"))
    throw new Refusal(
      `This release of Hop reads "${text}" as UTC, which is not supported. Add a Z, or use str2date.`,
    );
  if (AGREED.some((form) => form.test(text))) return true;
  if (UNREADABLE.test(text)) return false;
  const match = SLASHED.exec(text);
  if (!match)
    throw new Refusal(
      `Reading "${text}" with Date is not supported, since engines differ on it. Use str2date.`,
    );
  const [year, month, day] = (match[1] ? match.slice(1, 4) : [match[6], match[4], match[5]]).map(Number);
  return { kind: "array", items: [year, month - 1, day, ...(match[7]?.split(":").map(Number) ?? [])] };
}
