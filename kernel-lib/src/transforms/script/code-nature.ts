import type { Nature, Variation } from "../../engine/transform";
import { xmlSettings } from "../../pipeline/secrets";
import type { XmlElement } from "../../pipeline/xml";

/** For code and formulas, which only their text can tell us about. */
export function variationOfCode(settings: XmlElement): Variation | undefined {
  const code = xmlSettings(settings)
    .flatMap(([tag, text]) => (/script|formula|source|condition|rule/i.test(tag) ? text : []))
    .join("\n");
  if (
    /\bnew\s+[\w.]*(Date|GregorianCalendar)\b(?!\s*\(\s*[^\s)])|\b(now|today|Date)\s*\(\s*\)|\.now\b|currentTimeMillis|nanoTime|Calendar\.getInstance|current-(date|time)/i.test(
      code,
    )
  )
    return "clock";
  return /random|\brand(between)?\s*\(|shuffle/i.test(code) ? "chance" : undefined;
}

/** On a real Hop, code has no sandbox. */
export function runsCode(settings: XmlElement): Nature {
  return { kind: "unknown", why: "it runs code", varies: variationOfCode(settings) };
}
