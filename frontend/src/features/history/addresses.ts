export type Span = { before: string | number; after: string | number };

/** `rest` may hold an `asset`, a `view` and a `section`. */
export const diffUrl = ({ before, after }: Span, rest: Record<string, string> = {}) =>
  `/history/diff?${new URLSearchParams({ from: String(before), to: String(after), ...rest })}`;

export const endInWords = (end: string) =>
  end === "0" ? "the empty catalog" : /^\d+$/.test(end) ? `revision ${end}` : end;
