import { outlineIcon } from "../ui/icons";

export const refreshIcon = outlineIcon("refresh", "M13 8a5 5 0 1 1-1.6-3.7M12 1.8v3H9");
export const boxIcon = outlineIcon(
  "box",
  "M2 4V2h2M6.5 2h2M11 2h2v2M2 6.5v2M2 11v2h2M8 8l6.5 2.5-2.8 1.2-1.2 2.8z",
);
export const emphasisIcon = outlineIcon(
  "emphasis",
  "M8 6.8a1.2 1.2 0 1 0 0 2.4a1.2 1.2 0 1 0 0-2.4M8 1.5v2M8 12.5v2M1.5 8h2M12.5 8h2M3.4 3.4l1.4 1.4M11.2 11.2l1.4 1.4M3.4 12.6l1.4-1.4M11.2 4.8l1.4-1.4",
);
