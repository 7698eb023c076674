import { Button } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { UploadButton } from "@/features/fixes/controls";
import { upload } from "@/features/imports/upload";
import { number } from "@/ui/format";
import { PageHead, Table, Tag } from "@/ui/parts";
import { Loaded } from "@/ui/states";
import { ModelEditor } from "./ModelEditor";
import { modelUrl, useModels } from "./models";

export default function ModelsPage() {
  const query = useModels();
  const [isDefining, setDefining] = useState(false);
  if (isDefining) return <ModelEditor onClose={() => setDefining(false)} />;
  return (
    <div className="page">
      <PageHead
        title="Models"
        lead="Describe a system that Headwater cannot read, then list its assets in a spreadsheet."
      >
        <UploadButton size="sm" variant="default" send={(files) => upload(files, {})}>
          Import a model file
        </UploadButton>
        <Button leftSection={<IconPlus size={15} />} onClick={() => setDefining(true)}>
          New model
        </Button>
      </PageHead>
      <Loaded query={query}>
        {(models) => (
          <Table head={["Model", "Classes", "Loaded sheets"]}>
            {models.map((model) => (
              <tr key={modelUrl(model)}>
                <td>
                  <span className="row">
                    <Link to={modelUrl(model)}>{model.name}</Link>
                    {model.id === null && <Tag>Ready-made</Tag>}
                    {model.source !== "default" && <span className="muted">in {model.source}</span>}
                  </span>
                </td>
                <td className="muted prose">{model.classes.map(({ name }) => name).join(", ")}</td>
                <td className="muted">
                  {number(model.sheets.length)}{" "}
                  {model.sheets.some(({ problems }) => problems > 0) && <Tag tone="warn">Problems</Tag>}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Loaded>
    </div>
  );
}
