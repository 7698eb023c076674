import type { Question } from "@/features/lineage/question";
import { ListReport } from "./ListReport";

export default function FinalReport({ question }: { question: Question }) {
  return <ListReport question={question} final />;
}
