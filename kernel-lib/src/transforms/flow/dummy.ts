import { rowByRow } from "../steps/row-by-row";

export const dummy = rowByRow({
  ids: ["Dummy"],
  label: "Dummy (do nothing)",
  family: "flow",
  nature: "pure",
  configure: () => () => {},
});
