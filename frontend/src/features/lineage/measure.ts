import type { Box, Note, Spot } from "./graph";

/** In pixels. The layout needs every size before anything is drawn; picture.css agrees with these. */
const SIZE = {
  header: 44,
  name: 26,
  line: 15,
  noteGap: 5,
  noteInset: 28,
  monoChar: 6.6,
  min: 120,
  max: 340,
  notes: 224,
};
const MOST_LINES = 5;
const MOST_NOTES = 3;

export type TextWidth = (text: string, font: string) => number;
export type Measured = {
  width: number;
  height: number;
  /** For the header and each row: its place, the middle of its name, and its notes, cut into lines. */
  spots: Map<string, { top: number; height: number; anchor: number; notes: string[][] }>;
};

const noteText = ({ label, text }: Note) => [label, text.replace(/\s+/g, " ")].filter(Boolean).join(": ");

export function measure(box: Box, textWidth: TextWidth): Measured {
  const notes = [box, ...box.rows].flatMap((spot) => spot.notes.map(noteText));
  const icons = box.gap ? 76 : 54;
  const wanted = [
    textWidth(box.title, "600 13px") + icons,
    Math.min(textWidth(box.subtitle, "400 11px") + icons, SIZE.notes),
    ...box.rows.map((row) => textWidth(row.asset.name, "600 12.5px") + 26 + (row.gap ? 20 : 0)),
    ...notes.map((text) => Math.min(text.length * SIZE.monoChar + SIZE.noteInset + 1, SIZE.notes)),
  ];
  const width = Math.ceil(
    Math.min(
      SIZE.max,
      wanted.reduce((most, next) => Math.max(most, next), SIZE.min),
    ),
  );
  const columns = Math.floor((width - SIZE.noteInset) / SIZE.monoChar);
  const spots: Measured["spots"] = new Map();
  let height = 0;
  function add(spot: Spot, own: number) {
    const shown = spot.notes.slice(0, MOST_NOTES).map((note) => wrap(noteText(note), columns));
    if (spot.notes.length > MOST_NOTES) shown.push([`+ ${spot.notes.length - MOST_NOTES} more`]);
    const total = shown.reduce((sum, lines) => sum + lines.length * SIZE.line + 4 + SIZE.noteGap, own);
    spots.set(spot.id, { top: height, height: total, anchor: height + own / 2, notes: shown });
    height += total;
  }
  add(box, SIZE.header);
  for (const row of box.rows) add(row, SIZE.name);
  return { width, height, spots };
}

/** Breaks at spaces and brackets, and inside a name only when it is longer than a line. */
export function wrap(text: string, columns: number): string[] {
  const lines = [""];
  for (const word of text.match(new RegExp(`[^ (,]{1,${columns - 1}}[(,]? ?|[ (,]`, "gu")) ?? []) {
    const last = lines.length - 1;
    if ((lines[last] + word).trimEnd().length <= columns) lines[last] += word;
    else lines.push(word);
  }
  const kept = lines.slice(0, MOST_LINES).map((line) => line.trimEnd());
  if (lines.length > MOST_LINES) kept.push(`${kept.pop()?.slice(0, columns - 1)}…`);
  return kept;
}
