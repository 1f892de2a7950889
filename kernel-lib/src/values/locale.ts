import { Refusal } from "../errors";
import { DATE_NAMES, LANGUAGES, NUMBER_SYMBOLS } from "./jdk/locales";

/** In the order of the table's columns. */
// prettier-ignore
const SYMBOLS = [
  "decimal", "grouping", "currencyDecimal", "currencyGrouping", "minus", "percent", "perMille", "exponent",
  "notANumber", "infinity", "currency", "currencyCode",
] as const;

export type NumberSymbols = Readonly<Record<(typeof SYMBOLS)[number], string>>;

export interface WeekRules {
  /** Sunday is 1. */
  readonly firstDay: number;
  /** The days that the first week of a year or month must have. */
  readonly minimalDays: number;
}

const NAME_LISTS = [
  "months",
  "shortMonths",
  "standaloneMonths",
  "shortStandaloneMonths",
  "weekdays",
  "shortWeekdays",
  "dayHalves",
  "eras",
] as const;

export type NameList = (typeof NAME_LISTS)[number];

/** A locale as the JDK has it. Intl is no substitute: its data changes with Node, the Swiss apostrophe included. */
export interface JavaLocale {
  readonly tag: string;
  readonly symbols: NumberSymbols;
  readonly weeks: WeekRules;
  /** "french" has the root rules, and lets the last accent decide. */
  readonly collation: "root" | "french" | "tailored";
  /** Refuses a language whose names we lack. */
  names(list: NameList): readonly string[];
}

const locales = new Map<string, JavaLocale>();

/** Takes de-CH and de_CH. A machine without a locale ("und") is English to Java. */
export function javaLocale(name: string): JavaLocale {
  let locale = locales.get(name);
  if (!locale) locales.set(name, (locale = readLocale(name === "und" ? "en" : name)));
  return locale;
}

function readLocale(name: string): JavaLocale {
  const [, language = "", region = ""] = /^([a-z]+)(?:[-_]([a-z0-9]{2,3}))?(?:-u-.*)?$/i.exec(name) ?? [];
  const row = LANGUAGES.find((line) => line.startsWith(`${language.toLowerCase()};`))
    ?.split(";")
    .find((entry) => entry.startsWith(`${region.toUpperCase()}|`));
  if (!row) throw new Refusal(`The locale "${name}" is not supported.`);
  const [, symbolIndex, nameIndex, firstDay, minimalDays, currency, currencyCode, collation] = row.split("|");
  const symbols = [...NUMBER_SYMBOLS[Number(symbolIndex)].split("|"), currency, currencyCode];
  const nameLists = DATE_NAMES[Number(nameIndex)]?.split(";").map((list) => list.split("|"));
  return {
    tag: language.toLowerCase() + (region && `-${region.toUpperCase()}`),
    symbols: Object.fromEntries(SYMBOLS.map((key, column) => [key, symbols[column]])) as NumberSymbols,
    weeks: { firstDay: Number(firstDay), minimalDays: Number(minimalDays) },
    collation: collation === "r" ? "root" : collation === "f" ? "french" : "tailored",
    names(list) {
      if (nameLists) return nameLists[NAME_LISTS.indexOf(list)];
      throw new Refusal(`Names in dates (M, L, E, a, G) are not supported for the locale "${name}".`);
    },
  };
}
