// The classes of Java's own that the script of a JavaScript action can reach.
import { basename } from "node:path";
import { InspectorError } from "../../../errors";
import { statSync } from "../../../system/disk";
import { LocalCalendar } from "../../../transforms/fields/local-calendar";
import { refusalOf } from "../../../transforms/script/refused-names";
import { textFormatter } from "../../../values/convert";
import { type DatePart, DAY_MILLIS } from "../../../values/dates/calendar";
import { instantParser } from "../../../values/dates/date-text";
import type { ValueEnvironment } from "../../../values/field";
import type { ActionContext } from "../../action";
import { type Argument, JavaObject, optional } from "./java-objects";

/** Calendar's constants, each with its part and the length of that in months or milliseconds. */
const FIELDS: Readonly<Record<string, { code: number; part: DatePart; months?: number; millis?: number }>> = {
  YEAR: { code: 1, part: "year", months: 12 },
  MONTH: { code: 2, part: "month", months: 1 },
  WEEK_OF_YEAR: { code: 3, part: "weekOfYear", millis: 7 * DAY_MILLIS },
  DATE: { code: 5, part: "day", millis: DAY_MILLIS },
  DAY_OF_MONTH: { code: 5, part: "day", millis: DAY_MILLIS },
  DAY_OF_YEAR: { code: 6, part: "dayOfYear", millis: DAY_MILLIS },
  DAY_OF_WEEK: { code: 7, part: "weekday", millis: DAY_MILLIS },
  HOUR_OF_DAY: { code: 11, part: "hour", millis: 3_600_000 },
  MINUTE: { code: 12, part: "minute", millis: 60_000 },
  SECOND: { code: 13, part: "second", millis: 1000 },
};

/** By package and name. A class that `new` can make has the method "new". */
export function javaClasses(context: ActionContext): Record<string, Record<string, JavaObject>> {
  const { environment } = context;
  const made = (name: string, make: (...values: Argument[]) => JavaObject): Record<string, JavaObject> => ({
    [name]: new JavaObject(name, { new: make }),
  });
  const constants = Object.fromEntries(Object.entries(FIELDS).map(([name, { code }]) => [name, code]));
  return {
    lang: { System: system(context), Integer: new JavaObject("Integer", { parseInt: parseInteger }) },
    io: made("File", (...parts) => file(parts.join("/"), context)),
    text: made("SimpleDateFormat", (mask, ...more) => {
      if (more.length > 0) throw refusalOf("SimpleDateFormat with a locale");
      return dateFormat(String(mask), environment);
    }),
    util: {
      ...made("Date", (time = Date.now(), ...more) => {
        if (typeof time !== "number" || more.length > 0) throw refusalOf("a java.util.Date made of parts");
        return date(time, environment);
      }),
      Calendar: new JavaObject("Calendar", { getInstance: () => calendar(environment) }, constants),
    },
  };
}

/** One object of each class that the others' methods make only for arguments. */
export function sampleInstances(context: ActionContext): JavaObject[] {
  return [file("", context), dateFormat("", context.environment)];
}

function system({ scope }: ActionContext): JavaObject {
  // Java's own properties are variables from the start, and so are Hop's switches.
  const property = (name: Argument): string | undefined =>
    scope.jvm.get(String(name)) ??
    (/\.|^HOP_/.test(String(name)) ? scope.workflow.variables.get(String(name)) : undefined);
  const replace = (name: Argument, value?: Argument): string | undefined => {
    const old = property(name);
    scope.setProperty(String(name), optional(value));
    return old;
  };
  const console = new JavaObject("PrintStream", { println: () => {}, print: () => {} });
  const methods: JavaObject["methods"] = {
    getProperty: (name, fallback) => property(name) ?? optional(fallback),
    setProperty: replace,
    clearProperty: (name) => replace(name),
    currentTimeMillis: () => Date.now(),
  };
  return new JavaObject("System", methods, { out: console, err: console });
}

function parseInteger(text: Argument): number {
  const number = /^[+-]?\d+$/.test(String(text)) ? Number(text) : NaN;
  if (number !== (number | 0)) throw new InspectorError(`"${String(text)}" is no Integer`);
  return number;
}

function file(name: string, { resolvePath }: ActionContext): JavaObject {
  // Unlike Hop's own settings, it knows no URI.
  const stats = (): ReturnType<typeof statSync> =>
    !name || name.startsWith("file:") ? undefined : statSync(resolvePath(name), { throwIfNoEntry: false });
  return new JavaObject(name, {
    exists: () => stats() !== undefined,
    isFile: () => stats()?.isFile() ?? false,
    isDirectory: () => stats()?.isDirectory() ?? false,
    length: () => Number(stats()?.size ?? 0),
    getName: () => basename(name),
  });
}

/** A script's own Date arrives as a number. */
function instantOf(value: Argument): number {
  const time = value instanceof JavaObject ? value.methods.getTime?.() : value;
  if (typeof time !== "number") throw new InspectorError(`${String(value)} is no date`);
  return time;
}

function dateFormat(mask: string, environment: ValueEnvironment): JavaObject {
  const field = { name: "", type: "Date", mask, lenientDates: true } as const;
  return new JavaObject("SimpleDateFormat", {
    format: (value) => textFormatter(field, environment)(new Date(instantOf(value))),
    parse: (text) => date(instantParser(mask, field, environment)(String(text)), environment),
  });
}

function date(start: number, environment: ValueEnvironment): JavaObject {
  const local = new LocalCalendar(environment);
  let instant = start;
  return new JavaObject("Date", {
    getTime: () => instant,
    setTime: (time) => void (instant = Number(time)),
    getYear: () => local.part(instant, "year") - 1900,
    getMonth: () => local.part(instant, "month") - 1,
    getDate: () => local.part(instant, "day"),
    getDay: () => local.part(instant, "weekday") - 1,
    getHours: () => local.part(instant, "hour"),
    getMinutes: () => local.part(instant, "minute"),
    setDate: (day) => void (instant = local.addDays(instant, Number(day) - local.part(instant, "day"))),
    before: (other) => instant < instantOf(other),
    after: (other) => instant > instantOf(other),
    toString: () =>
      dateFormat("EEE MMM dd HH:mm:ss zzz yyyy", { ...environment, locale: "en-US" }).methods.format(instant),
  });
}

function calendar(environment: ValueEnvironment): JavaObject {
  const local = new LocalCalendar(environment);
  let instant = Date.now();
  const fieldOf = (code: Argument): (typeof FIELDS)[string] => {
    const field = Object.values(FIELDS).find((each) => each.code === code);
    if (!field) throw refusalOf(`the field ${String(code)} of a Calendar`);
    return field;
  };
  function add(code: Argument, amount: Argument): void {
    const { months, millis = 0 } = fieldOf(code);
    const count = Math.trunc(Number(amount));
    if (months) instant = local.addMonths(instant, months * count);
    else if (millis >= DAY_MILLIS) instant = local.addDays(instant, (millis / DAY_MILLIS) * count);
    else instant += millis * count;
  }
  return new JavaObject("Calendar", {
    getTime: () => date(instant, environment),
    setTime: (time) => void (instant = instantOf(time)),
    getTimeInMillis: () => instant,
    get: (code) => local.part(instant, fieldOf(code).part) - Number(code === FIELDS.MONTH.code),
    add,
    set(code, value, ...more) {
      // Java works out the other parts only when they are read, which matters where one depends on another.
      if (code !== FIELDS.DATE.code || more.length > 0) throw refusalOf("Calendar.set for more than the day");
      add(code, Number(value) - local.part(instant, "day"));
    },
  });
}
