let tableCount = 0;

/** All layers of a process share one database. */
export function newTableName(purpose: string): string {
  return `${purpose}${++tableCount}`;
}
