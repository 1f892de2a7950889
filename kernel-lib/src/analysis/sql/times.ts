import { sqlPath } from "../../system/duckdb";
import { DAY_MILLIS } from "../../values/dates/calendar";
import { HISTORY_START, timeZoneNamed } from "../../values/dates/time-zone";

/** Of a JavaScript Date, on either side of 1970. */
const LAST_DAY = 100_000_000;

/**
 * Between Hop's instants and DuckDB's, in a database whose TimeZone is the layer's. Before 1900 Java's clocks keep
 * today's standard offset and DuckDB's do not, so such a time keeps what the clock shows, and not its instant.
 */
export class SqlTimes {
  private readonly zone: string;
  private readonly standardMicros: number;

  constructor(readonly timeZone: string) {
    this.zone = sqlPath(timeZone);
    this.standardMicros = timeZoneNamed(timeZone).facts.standardOffset * 1000;
  }

  /** A TIMESTAMPTZ. */
  fromMicros(micros: string): string {
    if (this.timeZone === "UTC") return `make_timestamptz(${micros})`;
    return `CASE WHEN ${micros} >= ${HISTORY_START * 1000} THEN make_timestamptz(${micros})
      ELSE timezone(${this.zone}, make_timestamp(${micros} + ${this.standardMicros})) END`;
  }

  toMicros(instant: string): string {
    return `CASE WHEN epoch_us(${instant}) >= ${HISTORY_START * 1000} THEN epoch_us(${instant})
      ELSE epoch_us(timezone(${this.zone}, ${instant})) - ${this.standardMicros} END`;
  }

  /** For a TIMESTAMP, which is what the clocks show. */
  microsOfClock(clock: string): string {
    if (this.timeZone === "UTC") return `epoch_us(${clock})`;
    return `CASE WHEN epoch_us(${clock}) >= ${HISTORY_START * 1000 + this.standardMicros} THEN epoch_us(timezone(${this.zone}, ${clock}))
      ELSE epoch_us(${clock}) - ${this.standardMicros} END`;
  }

  /** The TIMESTAMP of the nearest midnight. It needs no zone's rules, which makes it many times faster. */
  nearestDay(millis: string): string {
    // Division rounds towards zero, so all days are counted from before the first.
    const shift = LAST_DAY * DAY_MILLIS + this.standardMicros / 1000 + DAY_MILLIS / 2;
    return `make_timestamp(((${millis} + ${shift}) // ${DAY_MILLIS} - ${LAST_DAY}) * ${DAY_MILLIS * 1000})`;
  }

  /** A TIMESTAMP_NS. DuckDB has none with a zone, so it is what the clocks show, or `otherwise` if that is not enough. */
  clockOfNanos(nanos: string, otherwise: string): string {
    const { micros, rest } = splitNanos(nanos);
    const clock = `timezone(${this.zone}, ${this.fromMicros(micros)})`;
    return `CASE WHEN ${nanos} IS NULL THEN NULL WHEN abs(${micros}) < 9.2e15 AND ${this.microsOfClock(clock)} = ${micros}
      THEN make_timestamp_ns(epoch_us(${clock}) * 1000 + ${rest}) ELSE ${otherwise} END`;
  }

  nanosOfClock(clock: string): string {
    const { micros, rest } = splitNanos(`epoch_ns(${clock})`);
    return `(${this.microsOfClock(`make_timestamp(${micros})`)})::HUGEINT * 1000 + ${rest}`;
  }
}

function splitNanos(nanos: string): { micros: string; rest: string } {
  const rest = `((${nanos} % 1000 + 1000) % 1000)::BIGINT`;
  return { micros: `((${nanos} - ${rest}) // 1000)::BIGINT`, rest };
}
