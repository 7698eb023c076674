import { ActionIcon, Button, Modal, Radio, Textarea } from "@mantine/core";
import { IconArrowsUpDown } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, queryClient, unwrap } from "@/api/client";
import { byId, useAsset } from "@/api/queries";
import type { components } from "@/api/schema";
import type { Asset, Direction, Edge, Part } from "@/api/types";
import { AssetPicker } from "@/features/assets/AssetPicker";
import { Form } from "@/ui/Form";
import { Facts, Notice } from "@/ui/parts";

export const STORED: Part[] = ["store", "member"];

type Dialog = { opened: boolean; onClose: () => void };

/** Any report may have changed. */
const refresh = () => void queryClient.invalidateQueries();

async function save(body: components["schemas"]["NewLinkRequest"], then: () => void) {
  await unwrap(api.POST("/api/v1/links/", { body }));
  then();
  refresh();
}

function Reason({ placeholder }: { placeholder: string }) {
  return (
    <Textarea
      name="reason"
      label="Reason"
      description="Readers see it, with your name."
      placeholder={placeholder}
      required
      maxLength={2000}
      rows={3}
    />
  );
}

type Start = { asset?: Asset; direction?: Direction };

/** Upstream, the asset starts as the link's target; downstream, as its source. */
export function DrawLinkDialog({ opened, onClose, ...start }: Dialog & Start) {
  return (
    <Modal opened={opened} onClose={onClose} title="Draw a missing link" size="lg">
      <LinkForm {...start} onDone={onClose} />
    </Modal>
  );
}

function LinkForm({ asset, direction, onDone }: Start & { onDone: () => void }) {
  const [source, setSource] = useState((direction === "downstream" && asset) || null);
  const [target, setTarget] = useState((direction !== "downstream" && asset) || null);
  async function send(field: (name: string) => string) {
    if (!source || !target) throw new Error("Choose both ends from the search results.");
    const kind = field("kind") === "indirect" ? "indirect" : "direct";
    await save({ source: source.id, target: target.id, kind, reason: field("reason") }, onDone);
  }
  function swap() {
    setSource(target);
    setTarget(source);
  }
  return (
    <Form action="Draw the link" send={send}>
      <p className="muted">
        For a flow that no imported file shows. It joins tables, files or their columns, counts as declared,
        and outlives imports.
      </p>
      <div className="row">
        <div className="stack grow">
          <AssetPicker
            label="From"
            required
            parts={STORED}
            value={source}
            onChange={setSource}
            data-autofocus={!source || undefined}
          />
          <AssetPicker
            label="To"
            required
            parts={STORED}
            value={target}
            onChange={setTarget}
            data-autofocus={!target || undefined}
          />
        </div>
        <ActionIcon variant="default" mt={24} aria-label="Swap the ends" onClick={swap}>
          <IconArrowsUpDown size={15} />
        </ActionIcon>
      </div>
      <Radio.Group name="kind" label="Kind" defaultValue="direct">
        <Radio mt={6} value="direct" label="Direct: the value goes into the target" />
        <Radio mt={6} value="indirect" label="Indirect: it decides which rows reach the target’s table" />
      </Radio.Group>
      <Reason placeholder="Copied each night by a script outside the catalog" />
    </Form>
  );
}

type Marked = Pick<Edge, "id" | "source" | "target" | "via">;

export function MarkWrongDialog({ edge, opened, onClose }: Dialog & { edge: Marked }) {
  return (
    <Modal opened={opened} onClose={onClose} title="Mark an edge as wrong" size="lg">
      <Form
        action="Mark as wrong"
        send={(field) => save({ edge: edge.id, reason: field("reason") }, onClose)}
      >
        <Ends edge={edge} />
        <p className="muted">
          Lineage will no longer follow it, even after the job is imported again. Reports say that they leave
          it out, and the mark can be withdrawn.
        </p>
        <Reason placeholder="The routine never reads this argument" />
      </Form>
    </Modal>
  );
}

function Ends({ edge }: { edge: Marked }) {
  const ends = { From: useAsset(edge.source), To: useAsset(edge.target), Through: useAsset(edge.via ?? 0) };
  const facts = Object.entries(ends).map(([name, { data }]) => ({
    name,
    value: data?.path.join(".") ?? "…",
  }));
  return <Facts facts={facts} />;
}

/** `id` is that of the manual link: `edge.manual.id`. */
export function WithdrawLinkButton({ id }: { id: number }) {
  const [asking, setAsking] = useState(false);
  const withdrawal = useMutation({
    mutationFn: () => unwrap(api.DELETE("/api/v1/links/{id}/", byId(id))),
    onSuccess: refresh,
  });
  if (withdrawal.error) return <Notice tone="bad">{withdrawal.error.message}</Notice>;
  return (
    <Button
      size="compact-xs"
      variant={asking ? "filled" : "default"}
      loading={withdrawal.isPending}
      onClick={() => (asking ? withdrawal.mutate() : setAsking(true))}
      onBlur={() => setAsking(false)}
    >
      {asking ? "Yes, withdraw" : "Withdraw"}
    </Button>
  );
}
