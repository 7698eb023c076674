import "./documents.css";
import { queryOptions, useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, unwrap } from "@/api/client";
import type { Evidence } from "@/api/types";
import { highlight, type Token } from "./highlight";

type Excerpt = { line: number; around?: number; count?: number };

export const documentQuery = (id: number, query: Excerpt) =>
  queryOptions({
    queryKey: ["document", id, query],
    queryFn: () => unwrap(api.GET("/api/v1/documents/{id}/", { params: { path: { id }, query } })),
  });

export const useDocument = (id: number, excerpt: Excerpt) => useQuery(documentQuery(id, excerpt));

export const documentUrl = (document: number, line: number) => `/documents/${document}?line=${line}`;

export function EvidenceLink({ evidence: { document, file, line } }: { evidence: Evidence }) {
  return (
    <Link to={documentUrl(document, line)} className="evidence" title={file}>
      {file.split("/").at(-1)}:{line}
    </Link>
  );
}

export function Tokens({ tokens }: { tokens: Token[] }) {
  return (
    <span>
      {tokens.map(({ kind, text }, index) =>
        kind ? (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line's tokens never move
          <span key={index} className={`sql-${kind}`}>
            {text}
          </span>
        ) : (
          text
        ),
      )}
    </span>
  );
}

type Props = { start: number; lines: string[]; language: string; marked?: number };

/** A few lines, wrapped to fit. `Listing` shows any number. */
export function SourceLines({ start, lines, language, marked }: Props) {
  const width = `${String(start + lines.length).length}ch`;
  return (
    <ol className="source" aria-label="Source lines">
      {highlight(lines, language)
        .map((tokens, index) => ({ tokens, line: start + index }))
        .map(({ tokens, line }) => (
          <li key={line} aria-current={line === marked}>
            <span className="line-number" style={{ width }}>
              {line}
            </span>
            <Tokens tokens={tokens} />
          </li>
        ))}
    </ol>
  );
}
