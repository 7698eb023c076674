export const number = (value: number) => value.toLocaleString("en");

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

export const moment = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** `change_capture` becomes "Change capture". */
export const humanise = (word: string) => word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
