// Hop's numbers for how a field's values are stored, and for its trim type.

export const STORAGE = { normal: 0, lazy: 1, indexed: 2 };
export const TRIM_BY_NUMBER = [undefined, "left", "right", "both"] as const;
