import "@/features/lineage/picture.css";
import { Button, CloseButton } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconEqual } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api, unwrap } from "@/api/client";
import { useTypeOf } from "@/api/queries";
import type { DiffPicture, Direction } from "@/api/types";
import { shortName } from "@/features/assets/names";
import { Canvas } from "@/features/lineage/Canvas";
import { endsOf, type Graph } from "@/features/lineage/graph/model";
import { pathThrough } from "@/features/lineage/graph/paths";
import { lookup } from "@/features/lineage/lookup";
import { counted } from "@/ui/format";
import { useUrlState } from "@/ui/hooks";
import { Tag } from "@/ui/parts";
import { Empty, Loaded } from "@/ui/states";
import { changeGraph } from "./changeGraph";
import { AssetRow, EdgeRow, Ends, ExpressionRow } from "./rows";

type Query = { before: string; after: string; asset?: number; direction: Direction; indirect: boolean };
const NONE: number[] = [];

export function ChangePicture({ query }: { query: Query }) {
  const reply = useQuery({
    queryKey: ["diff", "picture", query],
    queryFn: ({ signal }) => unwrap(api.GET("/api/v1/diff/picture/", { params: { query }, signal })),
    refetchOnWindowFocus: false,
  });
  return <Loaded query={reply}>{(picture) => <Drawn query={query} picture={picture} />}</Loaded>;
}

function Drawn({ query, picture }: { query: Query; picture: DiffPicture }) {
  const [params, change] = useUrlState();
  const selected = params.get("select");
  const select = (id: string | null) => change({ select: id }, { replace: true });
  const typeOf = useTypeOf();
  const { asset = 0 } = query;
  const [subject, upstream] = [JSON.stringify(query), asset > 0 && query.direction === "upstream"];
  const scene = useMemo(() => {
    const graph = changeGraph(picture, lookup(picture, typeOf), asset, upstream);
    return { graph, question: subject, arrangement: subject };
  }, [picture, typeOf, asset, upstream, subject]);
  const lit = useMemo(() => pathThrough(scene.graph, selected), [scene, selected]);
  useHotkeys([["Escape", () => selected && select(null)]]);
  if (scene.graph.boxes.length === 0)
    return (
      <Empty icon={IconEqual} title="Nothing to draw">
        No table, file, column or edge between them differs here. The list has any other change.
      </Empty>
    );
  const isSame = picture.changes.length === 0 && !picture.edges.some((edge) => edge.diff);
  return (
    <div className="picture">
      <Canvas {...{ scene, lit, select }} fixed={NONE} toolbar={null} whole={false}>
        {picture.left_out > 0 ? (
          <Tag tone="warn">
            {asset
              ? `${counted(picture.left_out, "table or file", "tables and files")} beyond these`
              : `${counted(picture.left_out, "more change")} in the list`}
          </Tag>
        ) : (
          <span className="grow clip">
            {isSame
              ? "Nothing changed on these paths."
              : "Click a column or a line for its old and new text."}
          </span>
        )}
      </Canvas>
      <Ends value={{ before: query.before }}>
        <Details picture={picture} graph={scene.graph} selected={selected} start={asset} />
      </Ends>
    </div>
  );
}

type DetailsProps = { picture: DiffPicture; graph: Graph; selected: string | null; start: number };

function Details({ picture, graph, selected, start }: DetailsProps) {
  const [, change] = useUrlState();
  const { spot, box } = endsOf(graph).find(({ spot }) => spot.id === selected) ?? {};
  const chosen = spot ?? graph.wires.find(({ id }) => id === selected);
  if (!chosen) return null;
  const parts = box && spot === box ? [box, ...box.rows] : [chosen];
  const ids = new Set(parts.flatMap((it) => ("subject" in it ? it.subject.id : [])));
  const drawn = new Set(parts.flatMap((it) => it.edges.map(({ id }) => id)));
  const edges = picture.edges.flatMap(({ diff, source }, id) =>
    diff && (drawn.has(id) || (box?.role !== "writer" && ids.has(source))) ? [diff] : [],
  );
  const passed = new Set(edges.flatMap(({ through }) => through.map(({ id }) => id)));
  const expressions = picture.expressions.filter(({ asset }) => passed.has(asset.id));
  const assets = picture.changes.filter(({ asset }) => ids.has(asset.id));
  return (
    <aside className="inspector divided" aria-label="Details">
      <div className="padded row">
        <h2 className="grow prose">{spot ? shortName(spot.subject) : "This step"}</h2>
        {spot && spot.subject.id !== start && (
          <Button
            size="compact-xs"
            variant="default"
            onClick={() => change({ asset: String(spot.subject.id), select: null, at: null })}
          >
            Its whole lineage
          </Button>
        )}
        <CloseButton aria-label="Close details" onClick={() => change({ select: null }, { replace: true })} />
      </div>
      {assets.length + edges.length === 0 && <p className="padded muted">No change here.</p>}
      <ul className="divided">
        {assets.map((it) => (
          <AssetRow key={it.asset.id} it={it} />
        ))}
        {expressions.map((it) => (
          <ExpressionRow key={`${it.via.id} ${it.asset.id}`} it={it} />
        ))}
        {edges.map((it) => (
          <EdgeRow key={JSON.stringify(it)} it={it} />
        ))}
      </ul>
    </aside>
  );
}
