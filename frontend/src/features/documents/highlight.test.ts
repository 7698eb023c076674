import { expect, it } from "vitest";
import { highlight } from "./highlight";

const marked = (...lines: string[]) =>
  highlight(lines, "sql").map((tokens) =>
    tokens.filter(({ kind }) => kind).map(({ kind, text }) => `${kind} ${text}`),
  );

it("marks keywords, but not names that are spelt like them", () => {
  expect(marked('Select nvl(t.end, 1.5), "from", 2nd, &day')).toEqual([
    ["keyword Select", "call nvl", "number 1.5", "placeholder &day"],
  ]);
});

it("follows comments and strings across lines", () => {
  expect(marked("/* it's", "from */ 'a -- b", "c' -- don't", "end")).toEqual([
    ["comment /* it's"],
    ["comment from */", "string 'a -- b"],
    ["string c'", "comment -- don't"],
    ["keyword end"],
  ]);
});

it("keeps every character", () => {
  const lines = ["", "\tselect '<b>é😀</b>' /*", "", '"open', "'"];
  expect(highlight(lines, "sql").map((tokens) => tokens.map(({ text }) => text).join(""))).toEqual(lines);
});
