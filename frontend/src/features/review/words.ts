export type Run = { text: string; is: "kept" | "removed" | "added" };

// Beyond this many comparisons, the part that differs is shown whole.
const MOST_CELLS = 4_000_000;

const split = (text: string) => text.match(/[\p{L}\p{M}\p{N}]+|\s+|./gsu) ?? [];

/** The difference word by word, by the longest common subsequence. */
export function compareWords(before: string, after: string): Run[] {
  const [old, now] = [split(before), split(after)];
  let start = 0;
  while (start < old.length && old[start] === now[start]) start++;
  let end = 0;
  while (end < Math.min(old.length, now.length) - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  return joined([
    { text: old.slice(0, start).join(""), is: "kept" },
    ...aligned(old.slice(start, old.length - end), now.slice(start, now.length - end)),
    { text: old.slice(old.length - end).join(""), is: "kept" },
  ]);
}

function aligned(old: string[], now: string[]): Run[] {
  if (old.length * now.length > MOST_CELLS)
    return [
      { text: old.join(""), is: "removed" },
      { text: now.join(""), is: "added" },
    ];
  const width = now.length + 1;
  const lengths = new Uint16Array((old.length + 1) * width);
  const common = (i: number, j: number) => lengths[i * width + j] ?? 0;
  // Spaces match everywhere, so they add nothing to a length.
  const matches = (i: number, j: number) => old[i] === now[j];
  for (let i = old.length - 1; i >= 0; i--)
    for (let j = now.length - 1; j >= 0; j--)
      lengths[i * width + j] = matches(i, j)
        ? common(i + 1, j + 1) + (old[i]?.trim() ? 1 : 0)
        : Math.max(common(i + 1, j), common(i, j + 1));
  const runs: Run[] = [];
  for (let i = 0, j = 0; i < old.length || j < now.length; )
    if (matches(i, j) && common(i + 1, j + 1) + (old[i]?.trim() ? 1 : 0) >= common(i, j)) {
      runs.push({ text: old[i++] ?? "", is: "kept" });
      j++;
    } else if (j === now.length || (i < old.length && common(i + 1, j) >= common(i, j + 1)))
      runs.push({ text: old[i++] ?? "", is: "removed" });
    else runs.push({ text: now[j++] ?? "", is: "added" });
  return runs;
}

/** A rewritten phrase reads as one removal and one addition, though its spaces were kept. */
function joined(pieces: Run[]): Run[] {
  const runs: Run[] = [];
  let [removed, added] = ["", ""];
  const flush = () => {
    if (removed) runs.push({ text: removed, is: "removed" });
    if (added) runs.push({ text: added, is: "added" });
    [removed, added] = ["", ""];
  };
  pieces.forEach(({ text, is }, at) => {
    const bridges = (removed || added) && !text.trim() && (pieces[at + 1]?.is ?? "kept") !== "kept";
    if (is !== "kept" || bridges) {
      if (is !== "added") removed += text;
      if (is !== "removed") added += text;
    } else if (text) {
      const space = removed.endsWith(" ") && added.endsWith(" ") ? " " : "";
      if (space) [removed, added] = [removed.slice(0, -1), added.slice(0, -1)];
      flush();
      const last = runs.at(-1);
      if (last?.is === "kept") last.text += space + text;
      else runs.push({ text: space + text, is });
    }
  });
  flush();
  return runs;
}
