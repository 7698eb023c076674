import type { Asset, Crumb } from "@/api/types";

/** A file's name is its whole path, of which the end tells most. */
export const shortName = ({ type, name }: Crumb) => (type === "file" && name.split(/[/\\]/).at(-1)) || name;

export const placeOf = (asset: Asset) => asset.ancestors.map((crumb) => crumb.name).join(" › ");

/** The end of a long place, which is what tells two assets of one name apart. */
export function nearPlaceOf(asset: Asset): string {
  const ancestors = asset.ancestors.slice(-4);
  return (ancestors.length < asset.ancestors.length ? "… › " : "") + placeOf({ ...asset, ancestors });
}
