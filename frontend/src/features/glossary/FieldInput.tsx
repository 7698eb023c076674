import {
  CloseButton,
  Input,
  MultiSelect,
  NativeSelect,
  Select,
  TagsInput,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { api, unwrap } from "@/api/client";
import { useTypeOf } from "@/api/queries";
import type { Asset, ConceptType, Field, Value } from "@/api/types";
import { AssetPicker } from "@/features/assets/AssetPicker";
import { AssetIcon } from "@/features/assets/icons";
import { placeOf } from "@/features/assets/names";
import { assetValue, nameOf, raw, textValue, useWording } from "./values";

const OFFERED = 50;
const HINTS: Record<string, string> = {
  logins: "The usernames of those who act for this steward.",
  choices: "For an attribute whose kind of value is Choice.",
  applies_to: "If empty: terms, categories, policies, rules and processes.",
};

type Props = {
  field: Field;
  /** The asset that holds the field, which it may not name. */
  subject: number;
  values: Value[];
  onChange: (values: Value[]) => void;
  focused: boolean;
};

/** The control for any field, by its sort of value. */
export function FieldInput(props: Props) {
  const { field, values, onChange, focused } = props;
  const word = useWording(field);
  if (field.sort === "asset") return <AssetsInput {...props} />;
  const shared = {
    label: field.label,
    description: HINTS[field.name],
    autoFocus: focused,
    "data-autofocus": focused || undefined,
  };
  const texts = values.map(({ text }) => text);
  const set = (all: string[]) => onChange(all.filter(Boolean).map(textValue));
  const choices = field.sort === "boolean" ? ["true", "false"] : field.choices;
  // A value stays on offer after its choice was taken from the attribute.
  const data = [...new Set([...choices, ...texts])].map((value) => ({ value, label: word(value) }));
  const isChosen = field.sort === "choice" || field.sort === "boolean";
  if (field.many && isChosen)
    return <MultiSelect {...shared} searchable data={data} value={texts} onChange={set} />;
  if (field.many)
    return (
      <TagsInput {...shared} placeholder="Type, then Enter" splitChars={[]} value={texts} onChange={set} />
    );
  const one = {
    ...shared,
    value: texts[0] ?? "",
    onChange: (event: { currentTarget: { value: string } }) => set([event.currentTarget.value]),
  };
  if (isChosen) return <NativeSelect {...one} data={[{ value: "", label: "Not set" }, ...data]} />;
  if (field.sort === "long_text") return <Textarea {...one} autosize minRows={2} maxRows={14} />;
  return (
    <TextInput
      {...one}
      autoComplete="off"
      type={field.sort === "date" ? "date" : "text"}
      inputMode={field.sort === "number" ? "decimal" : undefined}
    />
  );
}

export function AssetsInput({ field, subject, values, onChange, focused }: Props) {
  const typeOf = useTypeOf();
  const id = useId();
  const parts = [...new Set(field.targets.map((type) => typeOf(type).part))];
  const taken = [subject, ...values.map(raw)];
  function add(asset: Asset | null) {
    if (asset && !taken.includes(asset.id)) onChange([...(field.many ? values : []), assetValue(asset)]);
  }
  return (
    <Input.Wrapper label={field.label} id={id}>
      <div className="chips picking">
        {values.map((value) => (
          <span key={raw(value)} className="chip">
            {value.asset && <AssetIcon asset={value.asset} />}
            {nameOf(value)}
            <CloseButton
              size="xs"
              aria-label={`Remove ${value.text}`}
              onClick={() => onChange(values.filter((it) => it !== value))}
            />
          </span>
        ))}
        {parts.every((part) => part === "concept") ? (
          <ConceptPicker
            id={id}
            types={field.targets as ConceptType[]}
            taken={taken}
            onPick={add}
            focused={focused}
          />
        ) : (
          <AssetPicker
            id={id}
            value={null}
            fits={(it) => field.targets.includes(it.type) && !taken.includes(it.id)}
            onChange={add}
            autoFocus={focused}
          />
        )}
      </div>
    </Input.Wrapper>
  );
}

type Picking = {
  id: string;
  types: ConceptType[];
  taken: (string | number)[];
  onPick: (asset: Asset | null) => void;
  focused: boolean;
};

/** Unlike a search, it offers what there is before anything is typed. */
function ConceptPicker({ id, types, taken, onPick, focused }: Picking) {
  const [text, setText] = useState("");
  const [asked] = useDebouncedValue(text.trim(), 120);
  const query = { type: types, text: asked, limit: OFFERED };
  const { data, error } = useQuery({
    queryKey: ["concept-picker", query],
    queryFn: () => unwrap(api.GET("/api/v1/concepts/", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  const offered = data?.results.filter((it) => !taken.includes(it.id)) ?? [];
  return (
    <Select
      id={id}
      searchable
      filter={({ options }) => options}
      autoFocus={focused}
      placeholder="Search by name"
      maxLength={200}
      leftSection={<IconSearch size={14} aria-hidden />}
      comboboxProps={{ keepMounted: false }}
      nothingFoundMessage={error?.message ?? (data && "Nothing matches. Add it in the glossary first.")}
      data={offered.map((it) => ({
        value: String(it.id),
        label: it.name,
      }))}
      renderOption={({ option }) => <Offer asset={offered.find((it) => String(it.id) === option.value)} />}
      value={null}
      searchValue={text}
      onSearchChange={setText}
      onChange={(picked) => {
        onPick(offered.find((it) => String(it.id) === picked) ?? null);
        setText("");
      }}
    />
  );
}

function Offer({ asset }: { asset?: Asset }) {
  return (
    asset && (
      <span className="row grow">
        <AssetIcon asset={asset} />
        <span className="grow">{asset.name}</span>
        <span className="small clip">{placeOf(asset)}</span>
      </span>
    )
  );
}
