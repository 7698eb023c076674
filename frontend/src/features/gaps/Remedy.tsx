import { Button, NativeSelect, TextInput } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import { type ComponentType, useState } from "react";
import { Link } from "react-router";
import { useImportOptions } from "@/api/queries";
import type { GapGroup } from "@/api/types";
import { assetUrl } from "@/features/assets/links";
import {
  ConnectionForm,
  DialectField,
  FixButton,
  FixForm,
  NameField,
  UploadButton,
} from "@/features/fixes/controls";
import { OVERRIDE_HASH } from "@/features/fixes/Overrides";
import { removeFix, useFixes } from "@/features/fixes/relink";
import { upload } from "@/features/imports/upload";
import { type RemedyName, remedyOf } from "./causes";

type Props = { group: GapGroup };

const FIRST_STAGES = 3;

const REMEDIES: Record<RemedyName, ComponentType<Props>> = {
  value: ParameterValue,
  database: ({ group }) => <ConnectionForm source={group.source} name={group.subject} />,
  schema: DefaultSchema,
  export: MissingExport,
  ddl: Definition,
  sqlFile: SqlFile,
  override: StageOverrides,
  removal: StaleOverride,
};

/** What an admin can do about a cause without leaving the page. */
export function Remedy({ group }: Props) {
  const remedy = group.places.map(remedyOf).find(Boolean);
  const Chosen = remedy && REMEDIES[remedy];
  return Chosen && <Chosen group={group} />;
}

function ParameterValue({ group: { source, subject: name, places } }: Props) {
  const jobs = new Set(places.flatMap(({ via }) => (via.type === "job" ? via.name : [])));
  // A parameter set's member or an environment variable is one thing in every job.
  const isBare = !/[.$]/.test(name);
  return (
    <FixForm action="Set value" fix={{ kind: "parameter", source, name }}>
      <TextInput size="xs" className="wide" name="value" label="Value" required autoComplete="off" />
      {isBare && jobs.size > 0 && (
        <NativeSelect size="xs" name="job" label="For" data={[{ value: "", label: "Every job" }, ...jobs]} />
      )}
    </FixForm>
  );
}

function DefaultSchema({ group: { source, subject } }: Props) {
  return (
    <FixForm action="Set schema" fix={{ kind: "connection", source, name: subject, database: subject }}>
      <NameField type="schema" name="schema" label="Default schema" within={subject} required />
    </FixForm>
  );
}

function MissingExport({ group: { source } }: Props) {
  return (
    <UploadButton multiple send={(files) => upload(files, { source })}>
      Upload its export
    </UploadButton>
  );
}

function SqlFile({ group: { source, subject } }: Props) {
  const path = `sql_files/${subject.split(/[/\\]/).at(-1)}`;
  return (
    <UploadButton send={(files) => upload(files, { source }, { path })}>Upload the SQL file</UploadButton>
  );
}

function Definition({ group }: Props) {
  const options = useImportOptions().data;
  if (!options) return null;
  const known = options.sources.find(({ name }) => name === group.source);
  return <DdlUpload source={group.source} dialect={known?.dialect ?? ""} database={known?.database ?? ""} />;
}

function DdlUpload(known: { source: string; dialect: string; database: string }) {
  const [dialect, setDialect] = useState(known.dialect);
  const [database, setDatabase] = useState(known.database);
  // A source remembers its dialect and database, so another database's DDL goes into a source of its own.
  const isOwn = dialect === known.dialect && database === known.database;
  const settings = { source: isOwn ? known.source : database, dialect, database };
  return (
    <div className="fix-fields">
      <DialectField blank="Choose" defaultValue={dialect} onChange={setDialect} />
      <NameField
        type="database"
        name="database"
        label="Database"
        defaultValue={database}
        onChange={setDatabase}
      />
      <UploadButton
        multiple
        disabled={!dialect || !(isOwn || database.trim())}
        send={(files) => upload(files, settings)}
      >
        Upload DDL
      </UploadButton>
    </div>
  );
}

function StaleOverride({ group }: Props) {
  const fixes = useFixes({ kind: "override" }).data?.rows;
  if (!fixes) return null;
  const fix = fixes.find(({ summary }) => summary === group.subject);
  if (!fix)
    return <p className="muted">It comes from a mapping file. Correct that file and import it again.</p>;
  return <FixButton start={() => removeFix(fix.id)}>Remove the override</FixButton>;
}

function StageOverrides({ group }: Props) {
  const stages = new Map(
    group.places.filter(remedyOf).flatMap(({ step }) => (step ? [[step.id, step]] : [])),
  );
  return (
    <div className="row wrap">
      {[...stages.values()].slice(0, FIRST_STAGES).map((stage) => (
        <Button
          key={stage.id}
          component={Link}
          to={assetUrl(stage.id) + OVERRIDE_HASH}
          title={stage.ancestors.at(-1)?.name}
          variant="default"
          size="xs"
          rightSection={<IconArrowRight size={14} />}
        >
          Map the columns of {stage.name}
        </Button>
      ))}
    </div>
  );
}
