import { expect, test } from "vitest";
import { compareWords } from "./words";

const MARKS = { kept: "", removed: "-", added: "+" };
const marked = (before: string, after: string) =>
  compareWords(before, after).map(({ text, is }) => MARKS[is] + text);

test("only the words that differ are marked", () => {
  expect(marked("Profit for a quarter, in US dollars.", "Net profit for a quarter, in euros.")).toEqual([
    "-Profit",
    "+Net profit",
    " for a quarter, in ",
    "-US dollars",
    "+euros",
    ".",
  ]);
});

test("both texts can be read back from the difference", () => {
  let seed = 1;
  const next = (below: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const text = (length: number) =>
    Array.from({ length }, () => ["a ", "bé ", " ", ".", "\n", "💶"][next(6)]).join("");
  for (const length of [...Array.from({ length: 300 }, () => 12), 9000]) {
    const [before, after] = [text(next(length)), text(length)];
    const without = (left: string) =>
      compareWords(before, after)
        .flatMap(({ text, is }) => (is === left ? [] : text))
        .join("");
    expect([without("added"), without("removed")]).toEqual([before, after]);
  }
});
