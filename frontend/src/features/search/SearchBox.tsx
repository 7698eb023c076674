import "./search.css";
import { Kbd, Loader, TextInput } from "@mantine/core";
import { useDebouncedValue, useHotkeys } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, queryClient, unwrap } from "@/api/client";
import { useTypeOf } from "@/api/queries";
import type { Asset } from "@/api/types";
import { AssetTile } from "@/features/assets/icons";
import { assetUrl } from "@/features/assets/links";
import { nearPlaceOf, placeOf } from "@/features/assets/names";
import { Notice, Tag } from "@/ui/parts";

const LIMITS = { header: 8, page: 50 };
const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export const search = (q: string, limit: number) => ({
  queryKey: ["search", q, limit],
  queryFn: () => unwrap(api.GET("/api/v1/search/", { params: { query: { q, limit } } })),
});

/** On the home page (`page` given) the results stay under the box; in the header they drop down. */
export function SearchBox({ page }: { page?: { text: string; onChange: (text: string) => void } }) {
  const [text, setText] = useState(page?.text ?? "");
  const [focused, setFocused] = useState(false);
  const [active, setActive] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  const list = useId();
  const navigate = useNavigate();
  const limit = page ? LIMITS.page : LIMITS.header;
  const typed = text.trim();
  const [asked] = useDebouncedValue(typed, 120);
  const query = useQuery({
    ...search(asked, limit),
    enabled: asked !== "",
    placeholderData: asked ? keepPreviousData : undefined,
  });
  const hits = query.data ?? [];
  const open = typed !== "" && (focused || page !== undefined) && !query.isPending;

  const focus = () => input.current?.focus();
  useHotkeys([
    ["/", focus],
    ["mod+K", focus],
  ]);
  // Follows the address when something else changes it, such as the Back button.
  const addressed = page?.text;
  useEffect(() => {
    if (addressed !== undefined && document.activeElement !== input.current) setText(addressed);
  }, [addressed]);

  function type(next: string) {
    setText(next);
    setActive(0);
    page?.onChange(next);
  }

  function leave() {
    if (page) return;
    type("");
    input.current?.blur();
  }

  async function onKeyDown(event: KeyboardEvent) {
    const move = MOVES[event.key];
    if (move && hits.length > 0) {
      event.preventDefault();
      const next = (active + move + hits.length) % hits.length;
      setActive(next);
      document.getElementById(`${list}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Escape") {
      type("");
    } else if (event.key === "Enter" && typed) {
      // The hits on screen may still answer what was typed a moment ago.
      const hit = (await queryClient.fetchQuery(search(typed, limit)).catch(() => []))[active];
      if (!hit) return;
      navigate(assetUrl(hit.id));
      leave();
    }
  }

  const listed = open && hits.length > 0;
  return (
    <div className={page ? "search large" : "search"}>
      <TextInput
        ref={input}
        role="combobox"
        aria-label="Search the catalog"
        aria-autocomplete="list"
        aria-expanded={listed}
        aria-controls={listed ? list : undefined}
        aria-activedescendant={listed ? `${list}-${active}` : undefined}
        placeholder={page ? "Search columns, tables, files, jobs and procedures" : "Search"}
        autoComplete="off"
        autoFocus={page !== undefined}
        maxLength={200}
        size={page ? "lg" : "xs"}
        radius={page ? 12 : undefined}
        leftSection={<IconSearch size={page ? 19 : 14} aria-hidden />}
        rightSection={query.isFetching ? <Loader size={14} /> : !page && <Kbd size="xs">/</Kbd>}
        value={text}
        onChange={(event) => type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
      />
      {open && (
        // biome-ignore lint/a11y/noStaticElementInteractions: keeps the focus in the box, so that a click lands before the list closes
        <div className="card search-results" onMouseDown={(event) => event.preventDefault()}>
          {query.error && <Notice tone="bad">The search failed. {query.error.message}</Notice>}
          {query.data?.length === 0 && (
            <p className="padded muted" role="status">
              Nothing matches “{asked}”. Try fewer or shorter words.
            </p>
          )}
          {listed && (
            <div id={list} role="listbox" aria-label="Results">
              {hits.map((asset, index) => (
                <Hit
                  key={asset.id}
                  id={`${list}-${index}`}
                  asset={asset}
                  active={index === active}
                  onOpen={leave}
                />
              ))}
            </div>
          )}
          {hits.length === limit && (
            <p className="entry muted small">
              These are the best {limit}.{" "}
              {page ? (
                "Add a word to narrow them down."
              ) : (
                <Link to={`/?${new URLSearchParams({ q: typed })}`}>See more</Link>
              )}
            </p>
          )}
        </div>
      )}
    </div>
  );
}

function Hit({
  id,
  asset,
  active,
  onOpen,
}: {
  id: string;
  asset: Asset;
  active: boolean;
  onOpen: () => void;
}) {
  const { label } = useTypeOf()(asset.type);
  return (
    <Link
      id={id}
      to={assetUrl(asset.id)}
      className="hit"
      role="option"
      aria-selected={active}
      tabIndex={-1}
      onClick={onOpen}
    >
      <AssetTile asset={asset} size={30} />
      <div className="grow">
        <div className="hit-name clip">{asset.name}</div>
        <div className="muted small clip" title={placeOf(asset)}>
          {nearPlaceOf(asset)}
        </div>
      </div>
      <span className="muted small">{asset.data_type}</span>
      <Tag>{label}</Tag>
    </Link>
  );
}
