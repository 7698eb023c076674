import { Button, NativeSelect, TextInput } from "@mantine/core";
import { IconPlugConnected, IconTool } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "@/api/client";
import { useImportOptions } from "@/api/queries";
import type { Connection } from "@/api/types";
import { number } from "@/ui/format";
import { PageHead, Section, Table, Tag } from "@/ui/parts";
import { Empty, Loaded, PagedList } from "@/ui/states";
import { ConnectionForm, FixForm, NameField } from "./controls";
import { EVERY_SOURCE, FixTable } from "./FixTable";
import { useFixes } from "./relink";

export default function RulesPage() {
  const fixes = useFixes({});
  const none = (
    <Empty icon={IconTool} title="No fixes yet">
      What admins type here, on the gaps page and on the pages of jobs and stages is listed here.
    </Empty>
  );
  return (
    <div className="page">
      <PageHead
        title="Connections and rules"
        lead="Tell the catalog what the files do not. It relinks at once, and every rule outlives later imports."
      />
      <Connections />
      <Section title="Add a rule">
        <div className="card divided">
          <Rule title="Two schemas are the same" hint="The first one's tables become the second one's.">
            <FixForm action="Merge schemas" fix={{ kind: "same_schema" }}>
              <NameField type="database" name="database" label="Database" required />
              <NameField type="schema" name="schema" label="Schema" required />
              <NameField type="database" name="as_database" label="Same as database" required />
              <NameField type="schema" name="as_schema" label="And schema" required />
              <SourceField />
            </FixForm>
          </Rule>
          <Rule title="Two paths are the same" hint="For a folder that jobs reach by two names.">
            <FixForm action="Merge paths" fix={{ kind: "same_path" }}>
              <TextInput size="xs" className="wide" name="prefix" label="Path prefix" required />
              <TextInput size="xs" className="wide" name="as_prefix" label="Is the same as" required />
              <SourceField />
            </FixForm>
          </Rule>
          <Rule
            title="Priority of value files"
            hint="A parameter set takes its values from the first that it has."
          >
            <FixForm
              action="Set priority"
              fix={({ names = "", source }) => ({
                kind: "value_files",
                source,
                names: names.split(",").flatMap((name) => name.trim() || []),
              })}
            >
              <TextInput
                size="xs"
                className="wide"
                name="names"
                label="Value files, with commas between"
                placeholder="PROD, TEST"
                required
              />
              <SourceField />
            </FixForm>
          </Rule>
        </div>
      </Section>
      <Section title="All fixes" count={fixes.data?.count}>
        <PagedList query={fixes} empty={none}>
          {(rows) => <FixTable fixes={rows} />}
        </PagedList>
      </Section>
    </div>
  );
}

function Rule({ title, hint, children }: { title: string; hint: string; children: ReactNode }) {
  return (
    <section className="padded stack" aria-label={title}>
      <div className="row wrap" style={{ alignItems: "baseline" }}>
        <h3>{title}</h3>
        <span className="muted">{hint}</span>
      </div>
      {children}
    </section>
  );
}

function SourceField() {
  const names = useImportOptions().data?.sources.map(({ name }) => name) ?? [];
  const data = [EVERY_SOURCE, ...names.filter((name) => name !== EVERY_SOURCE.value)];
  return <NativeSelect size="xs" name="source" label="Applies to" data={data} />;
}

function Connections() {
  const query = useQuery({
    queryKey: ["connections"],
    queryFn: () => unwrap(api.GET("/api/v1/connections/")),
  });
  return (
    <Section title="Connections" count={query.data?.length}>
      <Loaded query={query}>
        {(connections) =>
          connections.length === 0 ? (
            <div className="card">
              <Empty icon={IconPlugConnected} title="No imported job or script names a connection" />
            </div>
          ) : (
            <Table
              head={["Connection", "Source", "Leads to", "Dialect", "Schema", "Jobs and scripts", "Mapping"]}
            >
              {connections.map((connection) => (
                <ConnectionRow key={`${connection.source}:${connection.name}`} connection={connection} />
              ))}
            </Table>
          )
        }
      </Loaded>
    </Section>
  );
}

function ConnectionRow({ connection }: { connection: Connection }) {
  const { source, name, database, dialect, schema, mapped, processes } = connection;
  const [open, setOpen] = useState(false);
  const known = useImportOptions().data?.dialects.find((it) => it.name === dialect);
  const action = mapped ? "Change" : "Map";
  return (
    <>
      <tr className="centred">
        <td className="prose">
          <strong>{name}</strong>
        </td>
        <td className="muted">{source}</td>
        <td className="prose">
          {database} {mapped && <Tag tone="accent">Mapped</Tag>}
        </td>
        <td className="muted">{known?.label}</td>
        <td className="muted">{schema}</td>
        <td className="muted">{number(processes)}</td>
        <td width={110}>
          <Button
            variant="default"
            size="xs"
            aria-label={`${open ? "Cancel" : action} ${name}`}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            {open ? "Cancel" : action}
          </Button>
        </td>
      </tr>
      {open && (
        <tr className="opened">
          <td colSpan={7}>
            <ConnectionForm
              source={source}
              name={name}
              current={mapped ? connection : { dialect }}
              onDone={() => setOpen(false)}
            />
          </td>
        </tr>
      )}
    </>
  );
}
