import { Button, SegmentedControl, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconBook2, IconSearch, IconSearchOff } from "@tabler/icons-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "react-router";
import { type Paged, useTypeOf } from "@/api/queries";
import type { ConceptType, Crumb, ListedConcept } from "@/api/types";
import { useIsSteward } from "@/features/account/session";
import { AssetTile, look } from "@/features/assets/icons";
import { AssetLink, assetUrl } from "@/features/assets/links";
import { humanise, number } from "@/ui/format";
import { useUrlState } from "@/ui/hooks";
import { PageHead, Section, Table } from "@/ui/parts";
import { Empty, Loaded, PagedList, ShowMore } from "@/ui/states";
import { type List, useMayEdit } from "./concepts";
import { NewButton } from "./forms";
import { OwnSteward } from "./OwnSteward";
import { useConcepts, useGlossary } from "./queries";
import { Chip, STATUSES, type Status, StatusTag } from "./values";

const chips = (crumbs: Crumb[]) =>
  crumbs.length > 0 && (
    <div className="chips">
      {crumbs.map((it) => (
        <Chip key={it.id} asset={it} />
      ))}
    </div>
  );

type Listing = { query: Paged<ListedConcept>; empty: ReactNode; placed?: boolean };

export function ConceptTable({ query, empty, placed }: Listing) {
  const isOwned = query.data?.rows[0]?.type === "business_process";
  const columns: [string, (concept: ListedConcept) => ReactNode][] = [
    ["Status", ({ status }) => status && <StatusTag status={status} />],
    ["In", ({ ancestors }) => placed && ancestors.at(-1)?.name],
    ["Rules", ({ rules }) => chips(rules)],
    [isOwned ? "Owners" : "Stewards", ({ stewards }) => stewards.map(({ name }) => name).join(", ")],
    ["Assigned", ({ assigned }) => assigned > 0 && number(assigned)],
  ];
  return (
    <PagedList query={query} empty={empty}>
      {(rows) => {
        const filled = columns.filter(([, cell]) => rows.some(cell));
        return (
          <Table head={["Name", ...filled.map(([name]) => name)]}>
            {rows.map((concept) => (
              <tr key={concept.id}>
                <td>
                  <AssetLink asset={concept} />
                  <p className="muted gist">{concept.description}</p>
                </td>
                {filled.map(([name, cell]) => (
                  <td key={name} className="muted">
                    {cell(concept)}
                  </td>
                ))}
              </tr>
            ))}
          </Table>
        );
      }}
    </PagedList>
  );
}

const NO_MATCH = <Empty icon={IconSearchOff} title="Nothing matches" />;

function useNameFilter() {
  const [params, change] = useUrlState();
  const name = params.get("name") ?? "";
  const [text] = useDebouncedValue(name.trim(), 150);
  const box = useRef<HTMLInputElement>(null);
  // The address is the state, but it is a moment behind the keys of someone who is typing.
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = name;
  }, [name]);
  const input = (
    <TextInput
      size="xs"
      w={220}
      aria-label="Filter by name"
      placeholder="Filter by name"
      maxLength={200}
      leftSection={<IconSearch size={14} aria-hidden />}
      ref={box}
      defaultValue={name}
      onChange={(event) => change({ name: event.currentTarget.value || null }, { replace: true })}
    />
  );
  return [text, input] as const;
}

export function TermsPage() {
  return (
    <div className="page">
      <PageHead
        title="Glossary"
        lead="What the business's words mean, who looks after them, and where their data is."
      >
        <NewButton type="category" />
        <NewButton type="term" main />
      </PageHead>
      <Categories />
      <Loaded query={useGlossary()}>{({ counts }) => (counts.term ? <Terms /> : <NoTerms />)}</Loaded>
    </div>
  );
}

function Categories() {
  const query = useConcepts({ type: ["category"], root: true });
  if (!query.data?.count) return null;
  return (
    <Section title="Categories">
      <div className="category-cards">
        {query.data.rows.map((category) => (
          <Link key={category.id} to={assetUrl(category.id)} className="card row">
            <AssetTile asset={category} size={32} />
            <div className="grow">
              <h3 className="clip">{category.name}</h3>
              <div className="muted small clip">{category.description}</div>
            </div>
          </Link>
        ))}
      </div>
      <ShowMore query={query} />
    </Section>
  );
}

function Terms() {
  const [params, change] = useUrlState();
  const [text, input] = useNameFilter();
  const statuses = Object.keys(STATUSES) as Status[];
  const status = statuses.find((it) => it === params.get("status"));
  const query = useConcepts({ type: ["term"], text, status });
  const filters = (
    <>
      {input}
      <SegmentedControl
        size="xs"
        aria-label="Status"
        data={["all", ...statuses].map((value) => ({ value, label: humanise(value) }))}
        value={status ?? "all"}
        onChange={(value) => change({ status: value === "all" ? null : value })}
      />
    </>
  );
  return (
    <Section title="Terms" count={query.data?.count} action={filters}>
      <ConceptTable query={query} empty={NO_MATCH} placed />
    </Section>
  );
}

function NoTerms() {
  const isSteward = useIsSteward();
  const action = isSteward && (
    <Button component={Link} to="/glossary/exchange" variant="default" mt={6}>
      Import a glossary
    </Button>
  );
  return (
    <div className="card">
      <Empty icon={IconBook2} tone="concept" title="No terms yet" action={action}>
        A term gives a business word one agreed definition, and leads to the columns that hold it.{" "}
        {isSteward
          ? "Write the first, or bring in a spreadsheet or an IBM glossary."
          : "Stewards write them."}
      </Empty>
    </div>
  );
}

export function ListPage({ title, lead, types }: List) {
  return (
    <div className="page">
      <PageHead title={title} lead={lead}>
        {types.map((type, at) => <NewButton key={type} type={type} main={at === 0} />).reverse()}
      </PageHead>
      {types.includes("steward") && <OwnSteward />}
      {types.map((type) => (
        <OfType key={type} type={type} filtered={types.at(-1) === type} />
      ))}
    </div>
  );
}

function OfType({ type, filtered }: { type: ConceptType; filtered: boolean }) {
  const { label, plural } = useTypeOf()(type);
  const [text, input] = useNameFilter();
  const query = useConcepts({ type: [type], text: filtered ? text : "" });
  const any = useGlossary().data?.counts[type];
  const who = type === "attribute" ? "Admins" : "Stewards";
  const none = (
    <Empty {...look({ type })} title={`No ${plural.toLowerCase()} yet`}>
      {useMayEdit(type) ? `Start with “New ${label.toLowerCase()}”, above.` : `${who} add them.`}
    </Empty>
  );
  return (
    <Section
      title={`All ${plural.toLowerCase()}`}
      count={query.data?.count}
      action={filtered && any && input}
    >
      <ConceptTable query={query} empty={any ? NO_MATCH : none} placed />
    </Section>
  );
}
