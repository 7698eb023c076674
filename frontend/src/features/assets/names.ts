import type { Asset, Crumb } from "@/api/types";
import { humanise } from "@/ui/format";

/** Types whose `kind` says all that the type does, and more: a function is not called a procedure. */
export const NAMED_BY_KIND = ["table", "view", "procedure"];

/** So does a job's kind that is a proper name, such as "Flume agent". */
export const sortOf = ({ type, kind }: Asset, label: string) =>
  ((NAMED_BY_KIND.includes(type) || (type === "job" && /^[A-Z]/.test(kind))) && humanise(kind)) || label;

/** A file's name is its whole path, of which the end tells most. */
export const shortName = ({ type, name }: Crumb) => (type === "file" && name.split(/[/\\]/).at(-1)) || name;

export const placeOf = (asset: Asset) => asset.ancestors.map((crumb) => crumb.name).join(" › ");

/** The end of a long place, which is what tells two assets of one name apart. */
export function nearPlaceOf(asset: Asset): string {
  const ancestors = asset.ancestors.slice(-4);
  return (ancestors.length < asset.ancestors.length ? "… › " : "") + placeOf({ ...asset, ancestors });
}

/** Their icons and places alone would not say what they are. */
const CAPTIONS: Record<string, (holder: string) => string> = {
  report: (holder) => `Report in ${holder}`,
  universe_class: (holder) => `Universe ${holder}`,
  derived_table: (holder) => `Universe ${holder}`,
  endpoint: (holder) => `At ${holder}`,
};

/** What stands under the name of stored data in a picture. */
export function captionOf(asset: Asset): string {
  const holder = asset.ancestors.at(-1);
  return (holder && CAPTIONS[asset.type]?.(holder.name)) || placeOf(asset);
}

const MEMBERS: Record<string, string> = { report: "field", universe_class: "object" };

export const memberNoun = ({ type }: Crumb) => MEMBERS[type] ?? "column";
