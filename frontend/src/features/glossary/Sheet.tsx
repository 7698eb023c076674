import { ActionIcon, Button, Menu } from "@mantine/core";
import { IconClockEdit, IconPencil, IconPlus } from "@tabler/icons-react";
import { Fragment, type ReactNode, useState } from "react";
import { Link } from "react-router";
import type { Asset, Field, Notes } from "@/api/types";
import { assetUrl } from "@/features/assets/links";
import { useFields, useMayEdit } from "./concepts";
import { FieldsForm } from "./forms";
import { draftUrl } from "./queries";
import { Chip, Values } from "./values";

/** An asset's fields, and which of them are being edited. */
export function useSheet(asset: Asset, notes: Notes) {
  const fields = useFields(asset.type).filter(({ name }) => name !== "name" && name !== "parent");
  const [editing, setEditing] = useState<string[]>([]);
  const isShown = ({ name }: Field) =>
    name in notes.values || editing.includes(name) || (name === "stewards" && notes.inherited_from !== null);
  return {
    asset,
    notes,
    fields,
    editing,
    isShown,
    mayEdit: useMayEdit(asset.type),
    open: (name: string) => setEditing((all) => [...all, name]),
    close: (name: string) => setEditing((all) => all.filter((it) => it !== name)),
  };
}
export type Sheet = ReturnType<typeof useSheet>;

export function Row({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd className="row">{children}</dd>
    </div>
  );
}

/** A field's value, which turns into its form where it stands. */
export function FieldRow({ sheet, field, children }: { sheet: Sheet; field: Field; children?: ReactNode }) {
  const { asset, notes, editing, mayEdit } = sheet;
  const close = () => sheet.close(field.name);
  if (editing.includes(field.name))
    return (
      <Row label={field.label}>
        <div className="grow in-place">
          <FieldsForm
            subject={asset}
            fields={[field]}
            values={notes.values}
            onDone={close}
            onCancel={close}
          />
        </div>
      </Row>
    );
  return (
    <Row label={field.label}>
      <div className="grow">{children ?? <Held notes={notes} field={field} />}</div>
      {mayEdit && (
        <ActionIcon
          size="sm"
          variant="subtle"
          color="gray"
          className="pencil"
          aria-label={`Edit ${field.label}`}
          onClick={() => sheet.open(field.name)}
        >
          <IconPencil size={14} />
        </ActionIcon>
      )}
    </Row>
  );
}

function Held({ notes, field }: { notes: Notes; field: Field }) {
  const values = notes.values[field.name];
  if (values) return <Values values={values} field={field} />;
  if (field.name !== "stewards" || !notes.inherited_from) return <span className="muted">None yet</span>;
  return (
    <div className="chips">
      {notes.inherited_stewards.map((steward) => (
        <Chip key={steward.id} asset={steward} />
      ))}
      <p className="muted small">
        inherited from <Link to={assetUrl(notes.inherited_from.id)}>{notes.inherited_from.name}</Link>
      </p>
    </div>
  );
}

/** Offers the fields that are empty. */
export function AddField({ sheet, label }: { sheet: Sheet; label: string }) {
  const empty = sheet.fields.filter((field) => !sheet.isShown(field));
  if (!sheet.mayEdit || empty.length === 0) return null;
  return (
    <Menu position="bottom-start" shadow="md" returnFocus={false}>
      <Menu.Target>
        <Button variant="subtle" size="compact-sm" className="quiet" leftSection={<IconPlus size={14} />}>
          {label}
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah={420} miw={180} style={{ overflowY: "auto" }}>
        {empty.map(({ name, label }) => (
          <Menu.Item key={name} onClick={() => sheet.open(name)}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

export function WaitingNote({ notes: { drafts } }: { notes: Notes }) {
  if (drafts.length === 0) return null;
  return (
    <div className="row muted small" role="status">
      <IconClockEdit size={15} aria-hidden />
      <p>
        This is the approved version. Waiting for review:{" "}
        {drafts.map(({ id, author }, at) => (
          <Fragment key={id}>
            {at > 0 && ", "}
            <Link to={draftUrl(id)}>a draft by {author}</Link>
          </Fragment>
        ))}
        .
      </p>
    </div>
  );
}
