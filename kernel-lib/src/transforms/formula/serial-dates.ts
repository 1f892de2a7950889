import { Refusal } from "../../errors";
import { serialOfWallMillis, wallMillisOfSerial } from "../../formats/workbook/serial-dates";
import { DAY_MILLIS } from "../../values/dates/calendar";
import { instantOf } from "../../values/dates/time-zone";
import type { ValueEnvironment } from "../../values/field";

const LAST_SERIAL = 90_000_000;

/** A wall time is the milliseconds that a clock in UTC would show it at. Before 1900 its number is -1. */
export function serialOfWall(wall: number): number {
  if (!(wall < LAST_SERIAL * DAY_MILLIS)) throw new Refusal("A date that far away is not supported.");
  return serialOfWallMillis(wall);
}

export function wallOfSerial(serial: number): number {
  if (serial > LAST_SERIAL) throw new Refusal(`The day number ${serial} is too far away to be supported.`);
  return wallMillisOfSerial(serial, false);
}

export function instantOfSerial(serial: number, { timeZone }: ValueEnvironment): number {
  return instantOf(wallOfSerial(serial), timeZone);
}
