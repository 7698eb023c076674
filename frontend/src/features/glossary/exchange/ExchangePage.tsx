import { AS_OF, dated } from "@/api/asOf";
import "./exchange.css";
import { Button } from "@mantine/core";
import { IconDownload, IconFileImport } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { useIsSteward } from "@/features/account/session";
import { OneFile } from "@/features/imports/OneFile";
import { Notice, PageHead } from "@/ui/parts";
import { Outcome, type Result } from "../submit";
import { FileImport } from "./FileImport";
import { PastImports } from "./PastImports";

const FORMATS = { xlsx: "Excel", csv: "CSV", xml: "XML" };

export default function ExchangePage() {
  const isSteward = useIsSteward();
  const [file, setFile] = useState<File>();
  const [done, setDone] = useState<Result>();
  function finish(result?: Result) {
    setDone(result);
    setFile(undefined);
  }
  return (
    <div className="page">
      <PageHead title="Import and export" lead="An export can be edited and imported again.">
        <div className="row wrap">
          {Object.entries(FORMATS).map(([extension, label]) => (
            <Button
              key={extension}
              component="a"
              href={dated(`/api/v1/glossary/${extension}/`)}
              download
              variant="default"
              size="xs"
              leftSection={<IconDownload size={14} />}
            >
              Export {label}
            </Button>
          ))}
        </div>
      </PageHead>
      {!isSteward && !AS_OF && <Notice tone="plain">Only stewards and admins can import.</Notice>}
      {file && <FileImport file={file} onClose={finish} />}
      {isSteward && !file && (
        <>
          {done?.edit ? (
            <Notice tone="good">
              <p>
                Imported. <Link to="/glossary">See the terms</Link>, or{" "}
                <Link to="/glossary/suggestions">the columns that may fit them</Link>.
              </p>
            </Notice>
          ) : (
            done && <Outcome result={done} />
          )}
          <Chooser onChoose={setFile} />
          <PastImports />
        </>
      )}
    </div>
  );
}

function Chooser({ onChoose }: { onChoose: (file?: File) => void }) {
  return (
    <div className="stack">
      <OneFile
        icon={IconFileImport}
        title="Drop a glossary file here"
        label="File to import"
        tooMany="Drop one file at a time."
        onChoose={onChoose}
      >
        Any Excel or CSV sheet of terms, IBM Business Glossary XML or CSV, or Knowledge Catalog CSV. A preview
        comes first.
      </OneFile>
    </div>
  );
}
