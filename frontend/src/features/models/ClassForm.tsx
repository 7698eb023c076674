import { Button, Checkbox, CloseButton, NativeSelect, TagsInput, TextInput } from "@mantine/core";
import { typeNamed } from "@/api/queries";
import { customLook, hasOwnLook, look, MODEL_ICONS } from "@/features/assets/icons";
import { humanise } from "@/ui/format";
import { Tile } from "@/ui/parts";
import { type Attribute, type ModelClass, ROLES, VALUE_TYPES } from "./models";

type DraftedAttribute = Attribute & { id: string };
export type Drafted = Omit<ModelClass, "attributes"> & { id: string; attributes: DraftedAttribute[] };
type Editing<T> = { title: string; value: T; onChange: (value: T) => void; onRemove: () => void };

let lastId = 0;
export const newId = () => String(++lastId);

const options = (names: object) => Object.keys(names).map((value) => ({ value, label: humanise(value) }));

export function ClassForm({
  title,
  value,
  others,
  onChange,
  onRemove,
}: Editing<Drafted> & { others: Drafted[] }) {
  const { attributes } = value;
  const type = value.name.trim().toLowerCase().replace(/\s+/g, "_");
  const isBuiltIn = hasOwnLook(type) && typeNamed(type).part === ROLES[value.role];
  const [icon, tone] = customLook(ROLES[value.role], value.icon);
  const field = (name: "name" | "role" | "parent" | "icon") => ({
    size: "xs",
    value: value[name],
    onChange: (event: { currentTarget: { value: string } }) =>
      onChange({ ...value, [name]: event.currentTarget.value }),
  });
  const parents = others.map(({ id, name }) => ({ value: id, label: name || "(unnamed)" }));
  const blank = (): DraftedAttribute => ({
    id: newId(),
    name: "",
    type: "text",
    required: false,
    choices: [],
  });
  return (
    <section className="padded stack" aria-label={title}>
      <div className="fix-fields">
        <Tile {...(isBuiltIn ? look({ type }) : { icon, tone })} size={30} />
        <TextInput {...field("name")} className="wide" label="Class name" required maxLength={31} />
        <NativeSelect {...field("role")} label="Role in lineage" data={options(ROLES)} />
        <NativeSelect
          {...field("parent")}
          label="Under"
          data={[{ value: "", label: "Nothing" }, ...parents]}
        />
        <NativeSelect
          {...field("icon")}
          label="Icon"
          disabled={isBuiltIn}
          data={[{ value: "", label: isBuiltIn ? "Built-in" : "Usual" }, ...options(MODEL_ICONS)]}
        />
        <Button
          size="xs"
          variant="default"
          onClick={() => onChange({ ...value, attributes: [...attributes, blank()] })}
        >
          Add an attribute
        </Button>
        <CloseButton aria-label={`Remove ${title}`} onClick={onRemove} />
      </div>
      {attributes.map((it, place) => (
        <AttributeForm
          key={it.id}
          title={`Attribute ${place + 1}`}
          value={it}
          onChange={(changed) => onChange({ ...value, attributes: attributes.with(place, changed) })}
          onRemove={() => onChange({ ...value, attributes: attributes.toSpliced(place, 1) })}
        />
      ))}
    </section>
  );
}

function AttributeForm({ title, value, onChange, onRemove }: Editing<DraftedAttribute>) {
  return (
    <div className="row wrap" style={{ paddingLeft: 38 }}>
      <TextInput
        size="xs"
        w={200}
        aria-label={title}
        placeholder="Attribute"
        required
        maxLength={31}
        value={value.name}
        onChange={(event) => onChange({ ...value, name: event.currentTarget.value })}
      />
      <NativeSelect
        size="xs"
        w={120}
        aria-label={`Type of ${title}`}
        data={Object.entries(VALUE_TYPES).map(([value, label]) => ({ value, label }))}
        value={value.type}
        onChange={(event) => onChange({ ...value, type: event.currentTarget.value as Attribute["type"] })}
      />
      {value.type === "choice" && (
        <TagsInput
          size="xs"
          w={340}
          aria-label={`Choices of ${title}`}
          placeholder="Choices, with commas between"
          value={value.choices}
          onChange={(choices) => onChange({ ...value, choices })}
        />
      )}
      <Checkbox
        size="xs"
        label="Required"
        checked={value.required}
        onChange={(event) => onChange({ ...value, required: event.currentTarget.checked })}
      />
      <CloseButton size="sm" aria-label={`Remove ${title}`} onClick={onRemove} />
    </div>
  );
}
