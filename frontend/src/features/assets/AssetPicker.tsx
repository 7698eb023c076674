import { Combobox, Loader, TextInput, type TextInputProps, useCombobox } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTypeOf } from "@/api/queries";
import type { Asset, Part } from "@/api/types";
import { search } from "@/features/search/SearchBox";
import { Tag } from "@/ui/parts";
import { AssetIcon } from "./icons";
import { nearPlaceOf } from "./names";

const ASKED = 50;

type Props = Omit<TextInputProps, "value" | "onChange"> & {
  value: Asset | null;
  onChange: (asset: Asset | null) => void;
  /** Offer only assets that play these parts. */
  parts?: Part[];
  /** Of those, offer only these. */
  fits?: (asset: Asset) => boolean;
};

/** Search as you type. Typing again clears the choice. */
export function AssetPicker({ value, onChange, parts, fits = () => true, ...input }: Props) {
  const combobox = useCombobox({ onDropdownClose: () => combobox.resetSelectedOption() });
  const typeOf = useTypeOf();
  const [text, setText] = useState("");
  const [asked] = useDebouncedValue(text.trim(), 120);
  const query = useQuery({
    ...search(asked, ASKED),
    enabled: asked !== "",
    placeholderData: keepPreviousData,
  });
  const hits = (query.data ?? []).filter(
    (hit) => (!parts || parts.includes(typeOf(hit.type).part)) && fits(hit),
  );
  function choose(id: string) {
    onChange(hits.find((hit) => hit.id === Number(id)) ?? null);
    setText("");
    combobox.closeDropdown();
  }
  return (
    <Combobox
      store={combobox}
      onOptionSubmit={choose}
      width={420}
      position="bottom-start"
      keepMounted={false}
    >
      <Combobox.Target>
        <TextInput
          placeholder="Search by name"
          autoComplete="off"
          maxLength={200}
          leftSection={value ? <AssetIcon asset={value} /> : <IconSearch size={14} aria-hidden />}
          rightSection={query.isFetching && <Loader size={14} />}
          value={value ? value.path.join(".") : text}
          onChange={(event) => {
            setText(event.currentTarget.value);
            if (value) onChange(null);
            combobox.resetSelectedOption();
            combobox.openDropdown();
          }}
          onFocus={(event) => event.currentTarget.select()}
          onBlur={() => combobox.closeDropdown()}
          {...input}
        />
      </Combobox.Target>
      <Combobox.Dropdown hidden={!text.trim() || query.isPending}>
        <Combobox.Options aria-label="Assets" mah={320} style={{ overflowY: "auto" }}>
          {hits.map((hit) => (
            <Combobox.Option key={hit.id} value={String(hit.id)} className="row">
              <AssetIcon asset={hit} />
              <div className="grow">
                <div className="clip">{hit.name}</div>
                <div className="small clip">{nearPlaceOf(hit)}</div>
              </div>
              <Tag>{typeOf(hit.type).label}</Tag>
            </Combobox.Option>
          ))}
          {hits.length === 0 && <Combobox.Empty>{query.error?.message ?? "Nothing matches."}</Combobox.Empty>}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
