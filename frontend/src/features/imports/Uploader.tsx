import { Autocomplete, Button, Checkbox, Modal, NativeSelect, TextInput } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { IconCloudUpload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useRef, useState } from "react";
import { useNavigate, useSearchParams } from "react-router";
import { queryClient } from "@/api/client";
import { useImportOptions } from "@/api/queries";
import type { ImportOptions } from "@/api/types";
import { counted } from "@/ui/format";
import { Notice } from "@/ui/parts";
import { Empty, Loaded } from "@/ui/states";
import { Meter } from "./status";
import { type Chosen, type Settings, upload } from "./upload";

/** Only a courtesy: the server knows SQL under any name, and refuses it when it has no dialect. */
const SQL_FILE =
  /\.(sql|ddl|dml|hql|hive|psql|pgsql|tsql|bteq|btq|db2|pks|pkb|pck|pkg|pls|plsql|prc|fnc|trg|vw)$/i;
const isSql = (file: File) => SQL_FILE.test(file.name);

export function Uploader() {
  return <Loaded query={useImportOptions()}>{(options) => <UploadForm options={options} />}</Loaded>;
}

function UploadForm({ options }: { options: ImportOptions }) {
  const [params] = useSearchParams();
  const [settings, setSettings] = useState<Settings>({
    source: params.get("source") ?? "",
    dialect: "",
    database: "",
    schema: "",
    dry_run: false,
    full: false,
  });
  const [waiting, setWaiting] = useState<Chosen[]>([]);
  const [share, setShare] = useState(0);
  const chooseFiles = useRef<() => void>(null);
  const folder = useRef<HTMLInputElement>(null);
  const navigate = useNavigate();
  const lacksSource = settings.full && !settings.source.trim();
  const send = useMutation({
    mutationFn: async (files: Chosen[]) => {
      if (files.length === 0) throw new Error("There are no files in what you chose.");
      if (lacksSource) throw new Error("A full import needs a source. Name it, then choose the files again.");
      setShare(0);
      return upload(files, settings, { onProgress: setShare });
    },
  });
  const hasDialect = Boolean(settings.dialect || remembered(options, settings)?.dialect);
  function start(files: Chosen[]) {
    if (!hasDialect && files.some(isSql)) return setWaiting(files);
    setWaiting([]);
    send.mutate(files, {
      onSuccess: (run) => {
        queryClient.invalidateQueries({ queryKey: ["imports"] });
        queryClient.invalidateQueries({ queryKey: ["import-options"] });
        navigate(`/imports/${run.id}`);
      },
    });
  }
  function confirm(event: FormEvent) {
    event.preventDefault();
    start(waiting);
  }

  if (send.isPending)
    return <Meter label={`Uploading ${counted(send.variables.length, "file")}`} share={share} />;
  const fields = <Fields options={options} settings={settings} onChange={setSettings} />;
  const buttons = (
    <div className="row">
      <Button onClick={() => chooseFiles.current?.()}>Choose files</Button>
      <Button variant="default" onClick={() => folder.current?.click()}>
        Choose a folder
      </Button>
    </div>
  );
  return (
    <div className="stack">
      {send.error && <Notice tone="bad">The upload failed. {send.error.message}</Notice>}
      {params.get("need") === "dialect" && !hasDialect && (
        <Notice tone="warn">Choose the SQL dialect first, then the files that were refused.</Notice>
      )}
      <div className="import-fields">{fields}</div>
      <div className="row wrap" style={{ gap: "10px 32px", alignItems: "start" }}>
        <Checkbox
          size="xs"
          label="Preview first"
          description="See what would change and break. Nothing is published until you say so."
          checked={settings.dry_run}
          onChange={(event) => setSettings({ ...settings, dry_run: event.currentTarget.checked })}
        />
        <Checkbox
          size="xs"
          label="Full import"
          description="Retire the source's documents that are not among these files."
          error={lacksSource && "Name the source first."}
          checked={settings.full}
          onChange={(event) => setSettings({ ...settings, full: event.currentTarget.checked })}
        />
      </div>
      <Dropzone
        className="dropzone"
        onDrop={start}
        openRef={chooseFiles}
        activateOnClick={false}
        activateOnKeyboard={false}
        useFsAccessApi={false}
        inputProps={{ "aria-label": "Files to import" }}
      >
        <Empty icon={IconCloudUpload} tone="accent" title="Drop files or folders here" action={buttons}>
          Files of DataStage, Informatica, SAS, BusinessObjects, Flume and dbt, with their parameters and run
          records; SQL scripts, OpenLineage events, mapping sheets, linking rules, templates and glossaries.
          Alone or in a zip.
        </Empty>
      </Dropzone>
      <input
        ref={folder}
        type="file"
        hidden
        aria-label="Folder to import"
        {...{ webkitdirectory: "" }}
        onChange={({ currentTarget: input }) => {
          start([...(input.files ?? [])]);
          // Otherwise choosing the same folder again, after Cancel, would be no change.
          input.value = "";
        }}
      />
      <Modal
        opened={waiting.length > 0}
        onClose={() => setWaiting([])}
        title="Which SQL dialect is this?"
        closeButtonProps={{ "aria-label": "Close" }}
      >
        <form className="stack" onSubmit={confirm}>
          <p className="muted">
            You chose {counted(waiting.filter(isSql).length, "SQL script")}. The same text means different
            things to different databases, so Headwater does not guess.
          </p>
          {fields}
          <div className="row" style={{ justifyContent: "end", marginTop: 6 }}>
            <Button variant="default" onClick={() => setWaiting([])}>
              Cancel
            </Button>
            <Button type="submit" disabled={!hasDialect}>
              {settings.dry_run ? "Preview" : "Import"} {counted(waiting.length, "file")}
            </Button>
          </div>
        </form>
      </Modal>
    </div>
  );
}

const remembered = ({ sources }: ImportOptions, { source }: Settings) =>
  sources.find(({ name }) => name.toLowerCase() === source.trim().toLowerCase());

type Props = { options: ImportOptions; settings: Settings; onChange: (settings: Settings) => void };

function Fields({ options, settings, onChange }: Props) {
  const known = remembered(options, settings);
  const dialects = options.dialects.map(({ name, label }) => ({ value: name, label }));
  const knownDialect = dialects.find(({ value }) => value === known?.dialect);
  return (
    <>
      <NativeSelect
        size="xs"
        label="SQL dialect"
        description="Scripts need one. The source remembers it."
        data-autofocus
        data={[
          { value: "", label: knownDialect ? `${knownDialect.label}, as before` : "Not chosen" },
          ...dialects,
        ]}
        value={settings.dialect}
        onChange={(event) => onChange({ ...settings, dialect: event.currentTarget.value })}
      />
      <TextInput
        size="xs"
        label="Database (optional)"
        description="Where scripts run, as your jobs name it."
        placeholder={known?.database ? `${known.database}, as before` : undefined}
        maxLength={200}
        value={settings.database}
        onChange={(event) => onChange({ ...settings, database: event.currentTarget.value })}
      />
      <TextInput
        size="xs"
        label="Schema (optional)"
        description="For tables that are named without one."
        placeholder={known?.schema ? `${known.schema}, as before` : undefined}
        maxLength={200}
        value={settings.schema}
        onChange={(event) => onChange({ ...settings, schema: event.currentTarget.value })}
      />
      <Autocomplete
        size="xs"
        label={settings.full ? "Source" : "Source (optional)"}
        description="Groups files that belong together."
        placeholder="What each file says of itself"
        maxLength={200}
        data={options.sources.map(({ name }) => name)}
        value={settings.source}
        onChange={(source) => onChange({ ...settings, source })}
      />
    </>
  );
}
