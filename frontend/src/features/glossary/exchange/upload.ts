import { api, unwrap } from "@/api/client";
import type { components } from "@/api/schema";
import type { Submission } from "../submit";

export type Preview = components["schemas"]["Preview"];
export type PastImport = components["schemas"]["GlossaryImport"];
/** What is not chosen, the server tells from the file. */
export type Matching = { sheet?: string; header?: number; columns?: string[] };

function asForm(file: File, fields: Matching & Partial<Submission>) {
  const form = new FormData();
  form.set("file", file);
  for (const [name, values] of Object.entries(fields))
    for (const value of [values ?? []].flat()) form.append(name, String(value));
  return { body: { file: file.name }, bodySerializer: () => form };
}

export const previewFile = (file: File, matching: Matching, signal: AbortSignal) =>
  unwrap(api.POST("/api/v1/glossary/imports/preview/", { ...asForm(file, matching), signal }));

export const importFile = (file: File, fields: Matching & Submission) =>
  unwrap(api.POST("/api/v1/glossary/imports/", asForm(file, fields)));
