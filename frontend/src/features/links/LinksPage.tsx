import { Button, Switch } from "@mantine/core";
import { IconLink, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { useAsset } from "@/api/queries";
import { useIsSteward } from "@/features/account/session";
import { AssetPicker } from "@/features/assets/AssetPicker";
import { idsOf } from "@/features/lineage/question";
import { useUrlState } from "@/ui/hooks";
import { PageHead } from "@/ui/parts";
import { Empty, PagedList } from "@/ui/states";
import { DrawLinkDialog } from "./dialogs";
import { LinkTable, useLinks } from "./LinkTable";

export default function LinksPage() {
  const [params, change] = useUrlState();
  const [id] = idsOf(params.getAll("asset"));
  const lapsed = params.get("lapsed") === "true";
  const [query, asset, isSteward] = [useLinks(id, lapsed), useAsset(id ?? 0), useIsSteward()];
  const [drawing, setDrawing] = useState(false);
  const empty = (
    <Empty icon={IconLink} title={id || lapsed ? "No such links" : "No manual links"}>
      Stewards draw a link where no file shows a flow, and mark a wrong edge from a lineage report.
    </Empty>
  );
  return (
    <div className="page">
      <PageHead
        title="Manual links"
        lead="Links that stewards drew, and edges that they marked as wrong. Both outlive imports."
      >
        {isSteward && (
          <Button leftSection={<IconPlus size={16} />} onClick={() => setDrawing(true)}>
            Draw a link
          </Button>
        )}
      </PageHead>
      <div className="row wrap" style={{ gap: 16 }}>
        <AssetPicker
          size="xs"
          w={340}
          aria-label="Only those of an asset"
          placeholder="Only those of an asset…"
          value={asset.data ?? null}
          onChange={(chosen) => change({ asset: chosen && String(chosen.id) })}
        />
        <Switch
          size="xs"
          label="Only those no longer in effect"
          checked={lapsed}
          onChange={() => change({ lapsed: lapsed ? null : "true" })}
        />
      </div>
      <PagedList query={query} empty={empty}>
        {(links) => <LinkTable links={links} />}
      </PagedList>
      <DrawLinkDialog opened={drawing} onClose={() => setDrawing(false)} />
    </div>
  );
}
