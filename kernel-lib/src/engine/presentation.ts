import type { XmlElement } from "../pipeline/xml";
import type { Family } from "../protocol/graph";

/** The path of a setting, or what puts several into words. */
export type ShownSetting = string | ((settings: XmlElement) => string | undefined);

/** How a transform or an action is shown to the user. */
export interface Presentation {
  /** Hop's name for its type. */
  readonly label: string;
  /** It decides on the icon. */
  readonly family: Family;
  /** The settings that tell most about it, by their captions. They come first, and all others fold below. */
  readonly shows?: Readonly<Record<string, ShownSetting>>;
}

/**
 * A line for each element at the path. In the template, `{tag}` is a setting of that element, and `{}` its own
 * text. A part in square brackets is left out if a setting in it is empty.
 */
export function each(path: string, template = "{name}"): ShownSetting {
  const line = (element: XmlElement): string => {
    const valueOf = (tag: string): string => (tag ? element.text(tag) : element.content) ?? "";
    return template.replace(
      /\[(.*?)\{(\w*)\}(.*?)\]|\{(\w*)\}/g,
      (_, before: string, optional: string, after: string, tag?: string) =>
        tag === undefined ? valueOf(optional) && before + valueOf(optional) + after : valueOf(tag),
    );
  };
  return (settings) => settings.children(path).map(line).join("\n");
}
