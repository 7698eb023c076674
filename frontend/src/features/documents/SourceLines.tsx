import "./documents.css";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, unwrap } from "@/api/client";
import type { Evidence } from "@/api/types";

export function useDocument(id: number, line: number | undefined, around: number) {
  return useQuery({
    queryKey: ["document", id, line, around],
    queryFn: () =>
      unwrap(api.GET("/api/v1/documents/{id}/", { params: { path: { id }, query: { line, around } } })),
  });
}

export function EvidenceLink({ evidence: { document, file, line } }: { evidence: Evidence }) {
  return (
    <Link to={`/documents/${document}?line=${line}`} className="evidence" title={file}>
      {file.split("/").at(-1)}:{line}
    </Link>
  );
}

type Props = {
  start: number;
  lines: string[];
  marked?: number;
  onMarked?: (line: HTMLElement | null) => void;
};

export function SourceLines({ start, lines, marked, onMarked }: Props) {
  const width = `${String(start + lines.length).length}ch`;
  return (
    <ol className="source" aria-label="Source lines">
      {lines
        .map((text, index) => ({ text, line: start + index }))
        .map(({ text, line }) => (
          <li key={line} aria-current={line === marked} ref={line === marked ? onMarked : undefined}>
            <span className="line-number" style={{ width }}>
              {line}
            </span>
            {text}
          </li>
        ))}
    </ol>
  );
}
