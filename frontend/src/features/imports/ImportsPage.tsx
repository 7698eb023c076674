import { Button, TextInput } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { IconCloudUpload, IconHistory } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, queryClient, unwrap } from "@/api/client";
import { usePaged } from "@/api/queries";
import { counted, moment, number } from "@/ui/format";
import { Notice, PageHead, Section, Table, Tag } from "@/ui/parts";
import { Empty, PagedList } from "@/ui/states";
import { filesOf, isBusy, Meter, OUTCOME_NAMES, OUTCOMES, StatusTag } from "./status";
import { type Chosen, upload } from "./upload";

export default function ImportsPage() {
  const query = usePaged(
    ["imports"],
    (window) => unwrap(api.GET("/api/v1/imports/", { params: { query: window } })),
    (runs) => runs.some(isBusy) && 1000,
  );
  return (
    <div className="page">
      <PageHead
        title="Imports"
        lead="Order never matters, and passwords are masked before anything is kept."
      />
      <Uploader />
      <Section title="History" count={query.data?.count}>
        <PagedList query={query} empty={<Empty icon={IconHistory} title="No imports yet" />}>
          {(runs) => (
            <Table head={["Import", "Files", "Status", "Result", "By", "Started"]}>
              {runs.map((run) => (
                <tr key={run.id}>
                  <td className="nowrap">
                    <Link to={`/imports/${run.id}`}>Import {run.id}</Link>
                  </td>
                  <td className="prose">{filesOf(run)}</td>
                  <td>
                    <StatusTag run={run} />
                  </td>
                  <td>
                    <span className="row wrap">
                      {OUTCOME_NAMES.filter((name) => run.counts[name] > 0).map((name) => (
                        <Tag key={name} tone={OUTCOMES[name].tone}>
                          {number(run.counts[name])} {OUTCOMES[name].label.toLowerCase()}
                        </Tag>
                      ))}
                    </span>
                  </td>
                  <td className="muted nowrap">{run.author}</td>
                  <td className="muted nowrap">{moment(run.created)}</td>
                </tr>
              ))}
            </Table>
          )}
        </PagedList>
      </Section>
    </div>
  );
}

function Uploader() {
  const [source, setSource] = useState("");
  const [share, setShare] = useState(0);
  const chooseFiles = useRef<() => void>(null);
  const folder = useRef<HTMLInputElement>(null);
  const navigate = useNavigate();
  const send = useMutation({
    mutationFn: async (files: Chosen[]) => {
      if (files.length === 0) throw new Error("There are no files in what you chose.");
      setShare(0);
      return upload(files, source.trim(), setShare);
    },
  });
  const start = (files: Chosen[]) =>
    send.mutate(files, {
      onSuccess: (run) => {
        queryClient.invalidateQueries({ queryKey: ["imports"] });
        navigate(`/imports/${run.id}`);
      },
    });

  if (send.isPending)
    return <Meter label={`Uploading ${counted(send.variables.length, "file")}`} share={share} />;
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
      <div className="row wrap">
        <TextInput
          size="xs"
          w={300}
          label="Source (optional)"
          placeholder="The project that each file names"
          maxLength={200}
          value={source}
          onChange={(event) => setSource(event.currentTarget.value)}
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
          DataStage exports (.dsx), alone or in a zip. The import starts at once.
        </Empty>
      </Dropzone>
      <input
        ref={folder}
        type="file"
        hidden
        aria-label="Folder to import"
        {...{ webkitdirectory: "" }}
        onChange={(event) => start([...(event.currentTarget.files ?? [])])}
      />
    </div>
  );
}
