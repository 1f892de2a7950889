import { InspectorError } from "../../errors";
import { converter, textFormatter } from "../../values/convert";
import type { ValueEnvironment } from "../../values/field";
import { trimText } from "../../values/text";
import { type Builtin, type Builtins, givingText, nullSafe, orElse, remembering, taking } from "./builtin";
import type { Coercions } from "./coercions";
import { isKind, NOT_A_NUMBER, scriptNumber, type ScriptValue } from "./script-values";

const DEFAULT_MASK = "#,##0.###";
export function numberBuiltins(as: Coercions, environment: ValueEnvironment): Builtins {
  const name = "number";
  const writer = remembering((mask: string, locale: string) =>
    textFormatter({ name, type: "Number", mask }, { ...environment, locale }),
  );
  const reader = remembering((mask: string, locale: string) =>
    converter(
      { name, type: "String", mask, lenientNumbers: true },
      { name, type: "Number" },
      { ...environment, locale },
    ),
  );
  /** Undefined for a language that is not two letters, which Hop passes over. */
  const localeOf = (language: ScriptValue | undefined): string | undefined =>
    language === undefined ? environment.locale : /^..$/.exec(as.text(language).toLowerCase())?.[0];
  const math = (compute: (value: number) => number): Builtin =>
    taking(
      1,
      1,
      nullSafe(
        NOT_A_NUMBER,
        orElse(null, (value) => scriptNumber(compute(as.number(value)))),
      ),
    );

  return {
    abs: math(Math.abs),
    ceil: math(Math.ceil),
    floor: math(Math.floor),
    trunc: taking(
      1,
      1,
      nullSafe(null, (value) => {
        if (isKind(value, "boxed"))
          throw new InspectorError("Hop takes no field's variable here. Write trunc(+field)");
        return scriptNumber(Math.floor(as.number(value)));
      }),
    ),
    isNum: taking(
      1,
      1,
      nullSafe(
        null,
        orElse(false, (value) => !Number.isNaN(as.number(value))),
      ),
    ),
    num2str: taking(
      1,
      3,
      givingText((value, mask = DEFAULT_MASK, language) => {
        const [number, locale] = [as.number(value), localeOf(language)];
        if (Number.isNaN(number)) throw new InspectorError(`"${as.text(value)}" is no number`);
        return locale ? writer(as.text(mask), locale)(number) : "";
      }),
    ),
    str2num: taking(
      1,
      3,
      nullSafe(NOT_A_NUMBER, (value, mask, language) => {
        const [text, locale] = [
          mask === undefined ? trimText(as.text(value), "left") : as.text(value),
          localeOf(language),
        ];
        if (text === "null" && mask !== undefined && language === undefined) return null;
        const number = locale ? reader(as.text(mask ?? DEFAULT_MASK), locale)(text) : 0;
        if (number === null) throw new InspectorError("the text is empty");
        return scriptNumber(number as number);
      }),
    ),
  };
}
