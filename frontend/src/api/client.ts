import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { dated } from "./asOf";
import type { paths } from "./schema";

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly body: unknown,
  ) {
    super(sentences(body).join(" ") || `The server answered with status ${status}.`);
  }
}

/** The API's refusals are objects of messages by field. Anything else, such as a proxy's page, is not shown. */
function sentences(body: unknown): string[] {
  if (typeof body !== "object" || body === null) return [];
  return Object.values(body).flatMap((value) => (typeof value === "string" ? value : sentences(value)));
}

export function csrfToken(): string {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
}

/** Changes carry the moment too, and so the server refuses them in the past. */
class DatedRequest extends Request {
  constructor(address: RequestInfo | URL, init?: RequestInit) {
    super(dated(String(address)), init);
  }
}

export const api = createClient<paths>({ Request: DatedRequest });
api.use({
  onRequest({ request }) {
    request.headers.set("X-CSRFToken", csrfToken());
  },
});

export async function unwrap<T>(call: Promise<{ data?: T; error?: unknown; response: Response }>) {
  const { data, error, response } = await call;
  if (!response.ok) throw new ApiError(response.status, error);
  return data as T;
}

function noticeSignOut(error: Error) {
  if (error instanceof ApiError && error.status === 401)
    queryClient.setQueryData<object>(["session"], (session) => ({ ...session, user: null }));
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    queries: {
      staleTime: 15_000,
      networkMode: "always",
      retry: (failures, error) => failures < 1 && !(error instanceof ApiError && error.status < 500),
    },
    mutations: { networkMode: "always" },
  },
});
