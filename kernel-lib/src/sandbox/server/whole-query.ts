import type { Result, Session } from "../../formats/database/dialect";

/** The rows of one query, on a session that is closed after it. */
export async function* wholeQuery(open: () => Promise<Session>, sql: string): AsyncGenerator<Result> {
  const session = await open();
  try {
    yield* session.query(sql, [], 0, false);
  } finally {
    await session.close();
  }
}
