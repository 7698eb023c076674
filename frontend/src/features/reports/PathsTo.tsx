import { Button } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { AssetPicker } from "@/features/assets/AssetPicker";
import type { Question } from "@/features/lineage/question";
import { answerTo } from "./rows";

/** Cuts the report down to the paths between the start and any other asset. */
export function PathsTo({ question }: { question: Question }) {
  return (
    <AssetPicker
      size="xs"
      w={120}
      aria-label="Paths to"
      placeholder="Paths to…"
      value={null}
      onChange={(asset) => asset && question.ask({ to: String(asset.id), through: null, expand: null })}
    />
  );
}

/** When no path was found: offers the nearest question that has one. */
export function OtherWay({ question: { asset, query, ask } }: { question: Question }) {
  const direction = query.direction === "upstream" ? ("downstream" as const) : ("upstream" as const);
  const ways = [
    { label: `There is a path the other way, ${direction}. Show it`, changes: { direction } },
    { label: "There is a path through a filter or join. Show it", changes: { indirect: true } },
    { label: `There is an indirect path ${direction}. Show it`, changes: { direction, indirect: true } },
  ].slice(0, query.indirect ? 1 : undefined);
  const answers = useQueries({
    queries: ways.map((way) => answerTo(asset.id, { ...query, ...way.changes }, 0)),
  });
  const way = ways[answers.findIndex(({ data }) => data?.report.counts.reached)];
  if (!way || answers.some((answer) => answer.isPending)) return null;
  const changes = Object.entries(way.changes).map(([key, value]) => [key, String(value)]);
  return (
    <Button size="xs" onClick={() => ask(Object.fromEntries(changes))}>
      {way.label}
    </Button>
  );
}
