import { createPath, parsePath } from "react-router";

const momentOf = (search = "") => new URLSearchParams(search).get("as_of") || null;

/**
 * The revision or date that is shown; null in the present. It is fixed while the app is loaded:
 * going to another moment loads it anew, so that no answer or state can cross from one to the other.
 */
export const AS_OF = momentOf(globalThis.location?.search);

function withMoment(address: string, asOf: string | null) {
  const { pathname = "", search, hash } = parsePath(address);
  const params = new URLSearchParams(search);
  if (asOf) params.set("as_of", asOf);
  else params.delete("as_of");
  return createPath({ pathname, search: String(params), hash });
}

/** A page's or the API's address at the moment shown, unless it names its own. */
export const dated = (address: string) =>
  AS_OF && !momentOf(parsePath(address).search) ? withMoment(address, AS_OF) : address;

export const isOfAnotherMoment = (address: string) => momentOf(parsePath(dated(address)).search) !== AS_OF;

/** This page at another moment; null is the present. */
export const thisPageAsOf = (asOf: string | null) => withMoment(createPath(location), asOf);
