import { ROW_HEIGHT, RowWindow } from "../../src/table/row-window";

function windowOn(rowCount: number) {
  const window = new RowWindow();
  window.resize(rowCount, 10 * ROW_HEIGHT);
  return window;
}

test.each([11, 2037, 100_000_000])("the scrollbar's ends are the first and last of %d rows", (rowCount) => {
  const window = windowOn(rowCount);
  expect(window.trackHeight).toBeLessThan(17_000_000);
  window.followTrack(window.trackHeight - 10 * ROW_HEIGHT - 0.4);
  expect([window.first, window.last]).toEqual([rowCount - 10, rowCount - 1]);
  window.followTrack(0);
  expect([window.first, window.last]).toEqual([0, 9]);
});

test("any one of 100 million rows can be reached, and scrolled from by one row", () => {
  const window = windowOn(100_000_000);
  window.reveal(73_456_789, true);
  expect(window.first).toBe(73_456_784);
  window.scrollTo(window.top + ROW_HEIGHT);
  expect(window.first).toBe(73_456_785);
  expect(window.trackTop / window.trackHeight).toBeCloseTo(0.7346, 3);
});

test("a row in sight is revealed without moving, and the next by one row", () => {
  const window = windowOn(100);
  window.reveal(9, true);
  expect(window.first).toBe(0);
  window.reveal(10);
  expect(window.first).toBe(1);
});

test("fewer rows pull the window back, and it reports when it cannot move", () => {
  const window = windowOn(1000);
  window.reveal(999);
  window.resize(3, 10 * ROW_HEIGHT);
  expect([window.first, window.last]).toEqual([0, 2]);
  expect(window.scrollTo(50)).toBe(false);
});
