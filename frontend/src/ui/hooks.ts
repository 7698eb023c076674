import { useDocumentTitle } from "@mantine/hooks";
import { useParams, useSearchParams } from "react-router";

export function useTitle(title: string) {
  useDocumentTitle(`${title} · Headwater`);
}

/** The `:id` of the address; 0 when it cannot be an id. */
export function useIdParam(): number {
  const { id = "" } = useParams();
  return /^\d{1,15}$/.test(id) ? Number(id) : 0;
}

/** The query string, and a way to change some of it. `null` removes a key, and a list repeats it. */
export function useUrlState() {
  const [params, setParams] = useSearchParams();
  function change(changes: Record<string, string | string[] | null>, options?: { replace: boolean }) {
    // Read from the address itself, which is ahead of `params` while a page renders.
    const next = new URLSearchParams(location.search);
    for (const [key, value] of Object.entries(changes)) {
      if (typeof value === "string") next.set(key, value);
      else next.delete(key);
      if (Array.isArray(value)) for (const item of value) next.append(key, item);
    }
    setParams(next, options);
  }
  return [params, change] as const;
}
