import { ApiError, csrfToken } from "@/api/client";
import type { Import } from "@/api/types";

export type Chosen = File & { path?: string };
/** An empty dialect, database or schema stands for the one that the source remembers. */
export type Settings = {
  source: string;
  dialect: string;
  database: string;
  schema: string;
  dry_run: boolean;
  full: boolean;
};

/** A file's path below the folder that was dropped or chosen; a lone file's name. */
function pathOf(file: Chosen): string {
  const parts = (file.webkitRelativePath || file.path || file.name)
    .split("/")
    .filter((part) => part && part !== ".");
  return parts.slice(parts.length > 1 ? 1 : 0).join("/");
}

/** Uses XMLHttpRequest because `fetch` cannot report the progress of an upload. */
export function upload(
  files: Chosen[],
  settings: Partial<Settings>,
  { onProgress, path }: { onProgress?: (share: number) => void; path?: string } = {},
): Promise<Import> {
  const form = new FormData();
  // Browsers list a folder in no fixed order, and of two undated versions the later one wins.
  for (const file of files.toSorted((one, other) => (pathOf(one) < pathOf(other) ? -1 : 1))) {
    form.append("files", file);
    form.append("paths", path ?? pathOf(file));
  }
  for (const [name, value] of Object.entries(settings)) form.append(name, String(value).trim());
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", "/api/v1/imports/");
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    request.onload = () =>
      request.status < 300
        ? resolve(request.response)
        : reject(new ApiError(request.status, request.response));
    request.onerror = () => reject(new Error("The connection broke before the upload ended."));
    request.send(form);
  });
}
