import "./imports.css";
import { Button } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { Notice } from "@/ui/parts";
import { Empty } from "@/ui/states";

type Props = Pick<ComponentProps<typeof Empty>, "icon" | "title"> & {
  label: string;
  /** What to say when several are dropped. */
  tooMany: string;
  onChoose: (file?: File) => void;
  children: ReactNode;
};

/** A place to drop or choose a single file. */
export function OneFile({ icon, title, label, tooMany, onChoose, children }: Props) {
  const open = useRef<() => void>(null);
  const [several, setSeveral] = useState(false);
  const button = <Button onClick={() => open.current?.()}>Choose a file</Button>;
  return (
    <>
      {several && <Notice tone="warn">{tooMany}</Notice>}
      <Dropzone
        className="dropzone"
        multiple={false}
        onDrop={([file]) => onChoose(file)}
        onReject={() => setSeveral(true)}
        openRef={open}
        activateOnClick={false}
        activateOnKeyboard={false}
        useFsAccessApi={false}
        inputProps={{ "aria-label": label }}
      >
        <Empty icon={icon} tone="accent" title={title} action={button}>
          {children}
        </Empty>
      </Dropzone>
    </>
  );
}
