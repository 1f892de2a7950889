import { InspectorError } from "../../errors";
import { XmlElement } from "../../pipeline/xml";
import { elements, withChildren } from "../../pipeline/xml-writer";
import { DUMMY } from "../hop-only/stand-ins";
import { requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const blockUntilFinished = rowByRow({
  ids: ["BlockUntilTransformsFinish"],
  label: "Block until transforms finish",
  family: "flow",
  nature: "pure",
  awaits: (settings) =>
    entriesOf(settings).map((entry) => ({
      transform: textOr(entry, "name", ""),
      copy: entry.integer("CopyNr", 0),
    })),
  onHop: {
    confined(settings, { isRunning }) {
      const awaited = entriesOf(settings).filter((entry) => isRunning(textOr(entry, "name", "")));
      return withChildren(
        settings,
        awaited.length > 0 ? [new XmlElement("transforms", awaited, "")] : elements(DUMMY),
      );
    },
  },
  configure(settings) {
    const names = entriesOf(settings).map((entry) => requireText(entry, "name", "Transform name"));
    if (names.length === 0) throw new InspectorError("It names no transform to wait for.");
    return () => {};
  },
});

function entriesOf(settings: XmlElement): XmlElement[] {
  return settings.children("transforms/transform");
}
