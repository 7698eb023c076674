import type { Question } from "@/features/lineage/question";
import { Download } from "./Download";

export default function FinalReport({ question: { asset, query } }: { question: Question }) {
  return <Download url={`/api/v1/assets/${asset.id}/lineage/`} query={{ ...query, final: true }} />;
}
