import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { byId } from "@/api/queries";
import type { components } from "@/api/schema";
import type { Part } from "@/api/types";

type Schemas = components["schemas"];
export type Model = Schemas["StoredModel"];
export type ModelClass = Schemas["ModelClassRequest"];
export type Attribute = Schemas["ModelAttribute"];
export type CheckedSheet = Schemas["CheckedSheet"];

export const ROLES: Record<ModelClass["role"], Part> = {
  "holds others": "group",
  "holds data": "store",
  "is a field": "member",
  "moves data": "process",
};

export const VALUE_TYPES: Record<Attribute["type"], string> = {
  text: "Text",
  number: "Number",
  date: "Date",
  boolean: "Yes or no",
  choice: "Choice",
};

type Named = Pick<Model, "name" | "source">;

export const modelUrl = ({ name, source }: Named) =>
  `/models/${encodeURIComponent(name)}${source === "default" ? "" : `?${new URLSearchParams({ source })}`}`;

export const fileUrl = ({ name, source }: Named, extension: "json" | "xlsx" | "zip") =>
  `/api/v1/models/${extension}/?${new URLSearchParams({ name, source })}`;

export function useModels() {
  return useQuery({ queryKey: ["models"], queryFn: () => unwrap(api.GET("/api/v1/models/")) });
}

export const postModel = (body: Schemas["ModelRequest"]) => unwrap(api.POST("/api/v1/models/", { body }));

export const postMatch = (body: Schemas["ColumnMatchRequest"]) =>
  unwrap(api.POST("/api/v1/models/matches/", { body }));

/** A model, a match or a loaded sheet. */
export const removeDocument = (id: number) => unwrap(api.DELETE("/api/v1/models/{id}/", byId(id)));

export function checkFile(file: File, source: string, header: number, signal: AbortSignal) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ file, source, header: String(header) })) form.set(name, value);
  const request = { body: { file: file.name }, bodySerializer: () => form, signal };
  return unwrap(api.POST("/api/v1/models/check/", request));
}
